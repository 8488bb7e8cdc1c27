"""Fan out the fits of a rolling-origin forecast, and choose parameters with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np

from crimecast.arrays import Ints
from crimecast.errors import ShortHistoryError
from crimecast.evaluation import measures, rolling
from crimecast.evaluation.rolling import Choice, Predictions, TooShort
from crimecast.evaluation.windows import validation_targets
from crimecast.models.catalogue import model
from crimecast.models.forecast import Forecast
from crimecast.tasks.jobs import Job, fan_out
from crimecast.tensors.panel import Panel
from crimecast.warehouse.runs import Run

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Request:
    panel: Panel
    choice: Choice
    blocks: Sequence[Ints]  # of origins; each is one task


def fit(run: Run, title: str, requests: Sequence[Request]) -> list[list[Forecast] | TooShort]:
    """Each request's forecasts, a block at a time. No task is sent data from after its block."""
    jobs = [_job(each, origins) for each in requests for origins in each.blocks]
    results = iter(fan_out(run.project, title, jobs))
    answers: list[list[Forecast] | TooShort] = []
    for request in requests:
        blocks = list(islice(results, len(request.blocks)))
        refusal = next((block for block in blocks if isinstance(block, TooShort)), None)
        answers.append(refusal or [block for block in blocks if isinstance(block, Forecast)])
    return answers


def predict(
    run: Run, title: str, panel: Panel, choices: Sequence[Choice], targets: Ints
) -> list[list[Predictions] | TooShort]:
    """For each choice, forecast every target from each of its horizons."""
    requests = [
        Request(panel, each, rolling.origin_blocks(panel, each, targets)) for each in choices
    ]
    answers: list[list[Predictions] | TooShort] = []
    for choice, blocks in zip(choices, fit(run, title, requests), strict=True):
        if isinstance(blocks, TooShort):
            answers.append(blocks)
            continue
        run.note(*(note for block in blocks for note in block.notes))
        join = partial(rolling.join_blocks, panel, choice.model, blocks)
        answers.append([join(horizon, targets) for horizon in choice.horizons])
    return answers


def tune(
    run: Run, panel: Panel, models: Sequence[str], horizons: Sequence[int], first_origin: int
) -> list[Choice]:
    """Choose each model's parameters by RMSE on the last periods known at the first origin."""
    known = panel.until(first_origin)
    contests = [
        [Choice(name, group, each) for each in model(name).candidates(known, run.project.config)]
        for name in models
        for group in _horizon_groups(name, horizons)
    ]
    targets = validation_targets(panel.calendar.period, first_origin, max(horizons))
    targets = rolling.covered_periods(known, targets)
    entrants = [each for contest in contests if len(contest) > 1 for each in contest]
    errors: dict[Choice, float] = {}
    if targets.size:
        quiet = replace(run, notes=[])  # the losers' caveats do not concern the user
        answers = predict(quiet, "Choosing parameters", known, entrants, targets)
        for choice, answer in zip(entrants, answers, strict=True):
            if not isinstance(answer, TooShort):
                errors[choice] = sum(
                    measures.rmse(each.observed(known), each.mean) for each in answer
                )
    for contest in contests:
        if len(contest) > 1 and not errors.keys() & contest:
            run.note(
                f"Too little history to tune {contest[0].model}: it uses its first parameters."
            )
    return [min(contest, key=lambda each: errors.get(each, np.inf)) for contest in contests]


def extend(choices: Sequence[Choice], name: str, horizons: Sequence[int]) -> list[Choice]:
    """Stretch one model's choices over more horizons, each with the nearest one's parameters."""
    tuned = {each.horizons[0]: each.settings for each in choices if each.model == name}
    stretched = [
        Choice(name, group, tuned[min(tuned, key=lambda horizon: abs(horizon - group[0]))])
        for group in _horizon_groups(name, horizons)
    ]
    return stretched + [each for each in choices if each.model != name]


def usable(
    run: Run,
    choices: Sequence[Choice],
    answers: Sequence[Answer | TooShort],
    required: Sequence[str],
) -> list[tuple[Choice, Answer]]:
    """Leave out, with a note, each model that had too little history. A required one fails."""
    pairs = list(zip(choices, answers, strict=True))
    refused = {each.model: answer.reason for each, answer in pairs if isinstance(answer, TooShort)}
    for name, reason in refused.items():
        if name in required:
            raise ShortHistoryError(f"The history is too short for {name}. {reason}")
        run.note(f"{name} is left out. {reason}")
    return [
        (choice, answer)
        for choice, answer in pairs
        if choice.model not in refused and not isinstance(answer, TooShort)
    ]


def _horizon_groups(name: str, horizons: Sequence[int]) -> list[tuple[int, ...]]:
    return [(each,) for each in horizons] if model(name).each_horizon_alone else [tuple(horizons)]


def _job(request: Request, origins: Ints) -> Job[Forecast | TooShort]:
    ends = dict.fromkeys(map(str, request.panel.dates(origins[[0, -1]])))
    known = request.panel.until(int(origins[-1]))
    name = f"{request.choice.describe()}, from {' to '.join(ends)}"
    return Job(name, partial(rolling.fit_block, known, request.choice, origins))
