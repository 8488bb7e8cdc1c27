"""The CCC paper's experiments: its preliminary study, comparison, ablations and sensitivity."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import pandas as pd
from prefect import flow

from crimecast.arrays import Ints
from crimecast.errors import CrimecastError
from crimecast.evaluation import windows
from crimecast.evaluation.ccc_study import components, plan
from crimecast.evaluation.ccc_study.comparison import MODELS, Comparison
from crimecast.evaluation.ccc_study.components import AT_PAPERS, Trials, Variant
from crimecast.evaluation.ccc_study.plan import Sample
from crimecast.evaluation.ccc_study.preliminary import explore
from crimecast.evaluation.rolling import TooShort, covered_periods
from crimecast.flows import training
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.lifecycle import recorded_run
from crimecast.models.catalogue import model
from crimecast.report.ccc_study import summary_lines, write_study
from crimecast.tasks.jobs import Job, fan_out
from crimecast.tasks.tensors import build_panel, current_span
from crimecast.tensors.panel import Panel
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span


@flow(name="study-ccc", flow_run_name="the CCC paper's experiments")
def study_ccc(
    project: str,
    quick: bool = False,
    first_day: date | None = None,
    last_day: date | None = None,
    every: int | None = None,
    sweep_every: int | None = None,
) -> Run:
    """Test each claim of the CCC paper on the project's counts."""
    plan.require_step("--every", every)
    plan.require_step("--sweep-every", sweep_every)
    with recorded_run(project, "study-ccc") as run:

        def decide(span: Span) -> tuple[tuple[date, date], list[int]]:
            ahead = windows.scored_horizons(span.calendar.period, run.project.config.forecast, None)
            return plan.tested_range(span, first_day, last_day, max(ahead), quick), ahead

        ingest_sources(run, check=decide)
        span = current_span(run)
        tested, horizons = decide(span)
        run.as_of, first_origin = tested[1], span.calendar.shift(tested[0], -max(horizons))
        panel = build_panel(run, first_origin)
        origin, panel = panel.index(first_origin), panel.until(panel.index(tested[1]))
        if quick:
            panel = plan.busiest(panel, plan.QUICK_REGIONS, origin)
            run.note("A quick study has few regions and periods: trust no verdict of it.")
        compared, swept = plan.samples(panel, tested, every or 1, sweep_every, quick)
        run.note(
            f"All models are scored on {len(panel.counts)} regions and {compared.describe(panel)}.",
            f"All variants of ccc are scored on {swept.describe(panel)}.",
        )
        tables = _experiments(run, panel, origin, horizons, compared, swept, quick)
        write_study(run, tables, panel.calendar.period)
        run.summary += summary_lines(tables)
    return run


def _experiments(
    run: Run,
    panel: Panel,
    origin: int,
    horizons: list[int],
    compared: Sample,
    swept: Sample,
    quick: bool,
) -> dict[str, pd.DataFrame]:
    """Every choice of parameters is made on periods up to `origin`."""
    describing = Job("preliminary study", partial(explore, panel))
    [preliminary] = fan_out(run.project, "Describing the counts", [describing])

    tuned = training.tune(run, panel, _available(run, panel.until(origin)), horizons, origin)
    answers = training.predict(run, "Comparing models", panel, tuned, compared.targets)
    forecasts = training.usable(run, tuned, answers, required=("ccc", "ccc-count"))
    comparison = Comparison(panel, forecasts, compared.block)

    at_papers = components.at_papers_parameters(panel, horizons)
    ablated = [
        _try(run, f"Ablating {family}", panel, components.ablations(family, choices), sample)
        for family, choices, sample in (
            ("ccc", [each for each in tuned if each.model == "ccc"], swept),
            (AT_PAPERS, at_papers, swept),
            ("ccc-count", [each for each in tuned if each.model == "ccc-count"], compared),
        )
    ]
    ablations = pd.DataFrame(row for each in ablated for row in each.ablation_rows())
    for row in ablations[ablations["inert"]].itertuples():
        run.note(f"The {row.without} term of {row.model} is inert at horizon {row.horizon}.")

    sweeps = components.sweeps(at_papers, quick)
    if at_papers[0].settings.pooled:
        run.note("γ is not swept: ccc pools regions that lack coordinates or are very many.")
    earlier = Sample(_validation_targets(panel, origin, max(horizons)), every=1, block=1)
    validation = _try(run, "Selecting α, β and γ", panel, sweeps, earlier)
    sensitivity = _try(run, "Sweeping α, β and γ", panel, sweeps, swept)

    claims = [
        *preliminary.claims,
        *comparison.claims(),
        *(claim for each in ablated for claim in each.ablation_claims()),
        *sensitivity.sensitivity_claims(),
    ]
    return preliminary.tables | {
        "scores": comparison.scores(),
        "differences": comparison.differences(),
        "ablations": ablations,
        "sensitivity": sensitivity.sensitivity(validation),
        "claims": pd.DataFrame(claims).astype({"horizon": "Int64"}),
    }


def _available(run: Run, known: Panel) -> list[str]:
    """Leaves out, with a note, a model whose extra is absent or that refuses these regions."""
    names = []
    for name in MODELS:
        try:
            model(name).candidates(known, run.project.config)
        except CrimecastError as error:
            if name == "ccc":  # a mistake under [ccc] in crimecast.toml
                raise
            run.note(f"{name} is left out. {error}")
        else:
            names.append(name)
    return names


def _validation_targets(panel: Panel, origin: int, horizon: int) -> Ints:
    return covered_periods(
        panel, windows.validation_targets(panel.calendar.period, origin, horizon)
    )


def _try(run: Run, title: str, panel: Panel, variants: Sequence[Variant], sample: Sample) -> Trials:
    choices = components.choices_of(variants) if sample.targets.size else []
    answers = training.predict(run, title, panel, choices, sample.targets)
    forecasts = {
        (choice, each.horizon): each
        for choice, answer in zip(choices, answers, strict=True)
        if not isinstance(answer, TooShort)
        for each in answer
    }
    return Trials(panel, variants, forecasts, sample.block)
