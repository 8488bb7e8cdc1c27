"""Simulated projects for the briefing, with labels that would run if they were not kept as text."""

import json

import numpy as np
import pandas as pd
import shapely

from tests.projects import incidents, make_project

SCRIPT = "</script><script>alert(1)</script>"
FORMULA = '=HYPERLINK("http://example.invalid","x")'
IMAGE = "<img src=x onerror=alert(1)>'+alert(1)+'"
LAST_SETTLED = pd.Timestamp("2024-03-12")  # a Tuesday

TOWN = """
provisional_days = 3
[regions]
kind = "grid"
file = "districts.geojson"
[forecast]
models = ["ccc-count"]
hot_spot_share = 0.25
[[texts]]
path = "articles.jsonl"
[topics]
topics = 3
chains = 1
iterations = 30
[report]
population = "residents.csv"
"""
THEMES = ["nightclub fight alcohol bouncer", "window jewellery alarm intruder", "budget vote mayor"]


def write_town(folder):
    rows = incidents("2022-12-01", days=471)
    surge = rows[rows["date"] < "2022-12-05"].query("district == 'East' and offence == 'Theft'")
    rows = pd.concat([rows, surge.assign(date=LAST_SETTLED), surge.assign(date=LAST_SETTLED)])
    rows = rows.replace({"Theft": FORMULA, "Robbery": SCRIPT, "East": IMAGE}).sort_values("date")
    rows = rows.reset_index(drop=True).rename_axis("id").reset_index()
    rows.loc[::40, ["latitude", "longitude"]] = 0
    make_project(folder, rows, TOWN)
    settings = folder / "crimecast.toml"
    settings.write_text(f'simulated = true\nweek_start = "sunday"\n{settings.read_text()}')

    edges = {"West": (-87.70, -87.676), IMAGE: (-87.676, -87.64)}
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": shapely.box(west, 41.85, east, 41.895).__geo_interface__,
        }
        for name, (west, east) in edges.items()
    ]
    boundaries = {"type": "FeatureCollection", "features": features}
    (folder / "districts.geojson").write_text(json.dumps(boundaries))

    random = np.random.default_rng(0)
    days = pd.date_range("2022-12-01", "2024-03-30").astype(str)
    texts = [" ".join(random.choice(THEMES[at % 3].split(), 20)) for at in range(len(days))]
    articles = pd.DataFrame({"date": days, "title": SCRIPT + IMAGE + days, "text": texts})
    articles.assign(url="javascript:alert(1)").to_json(
        folder / "articles.jsonl", orient="records", lines=True
    )
    residents = {"District": ["west", IMAGE, "Elsewhere"], "Renters": [900, 0, 5]}
    pd.DataFrame(residents | {FORMULA: [100, 700, 5]}).to_csv(folder / "residents.csv", index=False)
    return rows


def write_village(folder):
    """Four months of one type in named wards, forecast by a baseline."""
    months = pd.date_range("2024-01-01", periods=4, freq="MS")
    rows = pd.MultiIndex.from_product([months, ["North", "South", "7"]], names=["month", "ward"])
    counts = rows.to_frame(index=False).assign(count=np.arange(12) + 20)
    settings = (
        '[forecast]\nmodels = ["recent-mean"]\n[crime]\npolice_discovered_as_predictors = true'
    )
    return make_project(folder, counts, settings)
