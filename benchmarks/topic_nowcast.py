"""How good the nowcast is, and whether its intervals cover what they claim.

Each scored stretch is nowcast from a fit to the periods before it, with intervals widened by the
four rehearsals before it, as they would have been on the day.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.topic_feature import ingested, write_london
from crimecast.arrays import Floats, Ints
from crimecast.config.texts import Topics
from crimecast.evaluation import nowcast_check as nowcasts
from crimecast.evaluation.topic_trials import make_trial
from crimecast.project import Project
from crimecast.sources.simulated.city import write_city
from crimecast.tensors.topic_choices import read_topic_inputs
from crimecast.warehouse.connection import open_warehouse

SCORED_STRETCHES = 6


def coverage(quantiles: list[Ints], observed: Floats) -> str:
    q025, q10, _, q90, q975 = np.concatenate(quantiles, axis=1)
    shares = (
        np.mean((low <= observed) & (observed <= high)) for low, high in ((q10, q90), (q025, q975))
    )
    return ", ".join(f"{share:.0%}" for share in shares)


def row(name: str, project: Project, choices: Topics) -> str:
    with open_warehouse(project) as connection:
        inputs, settings = read_topic_inputs(connection, project.config, choices)
    trial = make_trial(inputs, settings, "joint", settings.topics[0])
    assert trial.article_periods is not None
    stretches = nowcasts.rehearsal_periods(
        trial.article_periods, len(trial.counts), SCORED_STRETCHES + nowcasts.REHEARSALS
    )
    rehearsals = [nowcasts.rehearse(trial, periods) for periods in stretches]
    scored, widened = rehearsals[: -nowcasts.REHEARSALS], []
    for position, rehearsal in enumerate(scored):
        check = nowcasts.check_nowcasts(rehearsals[position + 1 :][: nowcasts.REHEARSALS])
        spread = check.base_dispersion, check.dispersion_per_period
        widened.append(nowcasts.widened_quantiles(rehearsal.estimate, *spread))
    observed = np.concatenate([each.observed for each in scored])
    errors = nowcasts.check_nowcasts(scored)
    return (
        f"| {name} | {errors.periods} {inputs.crimes.calendar.period}s | {errors.mae:.1f} "
        f"| {errors.mae_last_count:.1f} "
        f"| {coverage([each.estimate.quantiles for each in scored], observed)} "
        f"| {coverage(widened, observed)} |"
    )


def main() -> None:
    print("| City | Scored on | MAE | MAE of the last count ", end="")
    print("| The model's own 80%, 95% | Published 80%, 95% |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for link in (True, False):
            folder = Path(scratch) / str(link)
            write_city(folder, seed=1, link=link)
            name = f"Simulated, {'planted' if link else 'no'} link"
            print(row(name, ingested(folder), Topics(topics=(7,))), flush=True)
        write_london(Path(scratch) / "london")
        london = ingested(Path(scratch) / "london")
        for crime_type in ("Violence Against the Person", "Robbery"):
            print(row(f"London, {crime_type.lower()}", london, Topics(crime_type=crime_type)))


if __name__ == "__main__":
    main()
