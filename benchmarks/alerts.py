"""How often do alerts fire when nothing has changed, and how large a surge do they find?"""

from dataclasses import replace
from datetime import date

import numpy as np

from benchmarks.cities import new_york
from benchmarks.forecast_simulation import simulated_city
from crimecast.arrays import Floats
from crimecast.evaluation.alerts import alerts
from crimecast.evaluation.joint import ALL_TYPES
from crimecast.models import ccc_count
from crimecast.models.forecast import Forecast
from crimecast.tensors.panel import Panel

CITIES = 10
WEEKS = 52  # for each city, after a year of history
DISTRICTS = 20
SURGES = (1.5, 2.0, 3.0)
SIZES = {"under 5": 0, "5 to 15": 5, "15 to 40": 15, "40 or more": 40}
WEEK = np.arange(1, 8)


def main() -> None:
    origins = 363 + 7 * np.arange(WEEKS)
    alarms, found = [], []
    for seed in range(CITIES):
        panel, rates = simulated_city(4 * DISTRICTS, 364 + 7 * WEEKS, 4, rate=0.6, seed=seed)
        forecast = ccc_count.forecast(panel, origins, WEEK)
        random = np.random.default_rng(seed)
        for origin in origins.tolist():
            alarms.append(alerts(panel, forecast, origin)["alert"].any())
            found += [_plant(panel, rates, forecast, origin, surge, random) for surge in SURGES]
    print(
        f"Simulated weeks with no change: {len(alarms)}. With any alert: {np.mean(alarms):.1%}.\n"
    )
    print(f"| Usual crimes a week | {' | '.join(f'Found at ×{each:g}' for each in SURGES)} |")
    print("|---" * (len(SURGES) + 1) + "|")
    usual, surges, hits = np.transpose(found)
    for band, label in enumerate(SIZES, start=1):
        trials = [
            (np.digitize(usual, list(SIZES.values())) == band) & (surges == s) for s in SURGES
        ]
        power = " | ".join(f"{hits[each].mean():.0%} of {each.sum()}" for each in trials)
        print(f"| {label} | {power} |")

    panel = new_york(None)
    panel = replace(panel, regions=replace(panel.regions, districts=None))
    sundays = np.arange(panel.index(date(2015, 1, 4)), panel.periods - 7, 7)
    forecast = ccc_count.forecast(panel, sundays, WEEK)
    tables = [alerts(panel, forecast, origin) for origin in sundays.tolist()]
    raised = np.array([table["alert"].sum() for table in tables])
    print(
        f"\nNew York's precincts in 2015, {len(tables[0])} rows a week: {raised.sum()} alerts, "
        f"in {np.count_nonzero(raised)} of {len(raised)} weeks."
    )


def _plant(
    panel: Panel,
    rates: Floats,
    forecast: Forecast,
    origin: int,
    surge: float,
    random: np.random.Generator,
) -> tuple[float, float, bool]:
    """Raise one type in one district for a week: its usual count, the surge, and if found."""
    districts = np.array(panel.regions.districts)
    district, crime_type = random.choice(districts), random.integers(len(panel.crime_types))
    cells = np.ix_(districts == district, origin + WEEK, [crime_type])
    counts = panel.counts.copy()
    counts[cells] += random.poisson((surge - 1) * rates[cells])
    table = alerts(replace(panel, counts=counts), forecast, origin)
    rows = (table["area"] == district) & table["crime_type"].isin(
        [panel.crime_types[crime_type], ALL_TYPES]
    )
    return rates[cells].sum(), surge, bool(table["alert"][rows].any())


if __name__ == "__main__":
    main()
