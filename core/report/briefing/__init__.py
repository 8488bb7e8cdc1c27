"""The briefing: report.html, report.xlsx and regions.geojson, from one set of queries."""
