const countAxis = (field, more = {}) => ({ field, type: "quantitative", title: null, axis: { format: ",~f", tickMinStep: 1 }, ...more });
const dateTip = { field: "date", type: "temporal", timeUnit: "utcyearmonthdate", title: DATA.period === "day" ? "Date" : "From" };
const BOUNDS = ["q025", "q10", "q25", "q75", "q90", "q975"];
const named = (names, values) => Object.fromEntries(names.map((name, index) => [name, values[index]]));

function recordedLine(dates, counts) {
  return {
    data: { values: dates.map((date, index) => ({ date, count: counts[index] })) },
    mark: { type: "line", color: INK, strokeWidth: 1.5, invalid: "break-paths-show-domains", point: { color: INK, size: 12 } },
    encoding: { x: dateAxis(), y: countAxis("count"), tooltip: [dateTip, { field: "count", title: "Recorded", format: "," }] },
  };
}

const forecastTip = [dateTip, { field: "mean", title: "Expected", format: ",.1f" }, { field: "range", title: "80% range" }];
const forecastRow = (date, mean, bounds) => ({ date, mean, ...named(BOUNDS, bounds), range: range(bounds[1], bounds[4]) });

{
  const { types, pastDates, past, dates, forecast, provisional } = DATA.city;

  function show() {
    const type = byId("forecast-type").selectedIndex;
    const data = { values: forecast[type].map(([mean, ...bounds], index) => forecastRow(dates[index], mean, bounds)) };
    const band = (low, high) => ({ data, mark: { type: "area", opacity: 0.16, aria: false }, encoding: { x: dateAxis(), y: countAxis(low), y2: { field: high } } });
    const shaded = {
      data: { values: provisional ? [{ date: provisional[0], end: provisional[1] }] : [] },
      mark: { type: "rect", color: QUIET, opacity: 0.15, aria: false },
      encoding: { x: dateAxis(), x2: { field: "end" } },
    };
    const expectedLine = { data, mark: { type: "line", point: { size: 12 } }, encoding: { x: dateAxis(), y: countAxis("mean"), tooltip: forecastTip } };
    const bands = [band("q025", "q975"), band("q10", "q90"), band("q25", "q75")];
    const layer = [...(provisional ? [shaded] : []), ...bands, recordedLine(pastDates, past[type]), expectedLine];
    draw(byId("city-chart"), () => ({ height: 220, layer }));
  }

  offer(byId("forecast-type"), types, show);
  show();
}
