if (DATA.correlations.types.length) {
  const { types, values } = DATA.correlations;
  const pairs = types
    .flatMap((first, row) => types.slice(0, row).map((second, column) => ({ first, second, value: values[row][column] })))
    .filter((pair) => pair.value !== null)
    .map((pair) => ({ ...pair, text: number(pair.value, 2) }));
  const [closest] = [...pairs].sort((one, other) => other.value - one.value);
  byId("closest-pair").textContent = closest?.value >= 0.1
    ? `${closest.second} and ${closest.first} move together most, with a correlation of ${closest.text}.`
    : "No two types move together much: every correlation is under 0.1.";
  draw(byId("correlations"), (width) => {
    const shown = types.slice(0, width < 500 ? 7 : undefined);
    const labelLimit = Math.min(260, width * 0.3), step = Math.min(96, (width - labelLimit - 16) / (shown.length - 1));
    const axis = { domain: false, ticks: false, labelLimit, labelPadding: 6 };
    return {
      width: { step }, height: { step: 30 }, autosize: { type: "pad" },
      data: { values: pairs.filter((pair) => shown.includes(pair.first)) },
      encoding: {
        x: { field: "second", title: null, sort: null, axis: { ...axis, labelAngle: -35, labelLimit: Math.min(200, labelLimit * 1.2) } },
        y: { field: "first", title: null, sort: null, axis },
        tooltip: [{ field: "first", title: "Type" }, { field: "second", title: "With" }, { field: "text", title: "Correlation" }],
      },
      layer: [
        { mark: { type: "rect", stroke: "white" }, encoding: { color: { field: "value", type: "quantitative", legend: null, scale: { domain: [-0.6, 0, 0.6], range: ["#eda266", "#f4f6f8", "#6ba3d3"], clamp: true, interpolate: "lab" } } } },
        { mark: { type: "text", color: INK, fontSize: step < 44 ? 11 : 12 }, encoding: { text: { field: "text" } } },
      ],
    };
  });
}
