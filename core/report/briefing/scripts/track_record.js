if (DATA.tests.length) {
  function show() {
    const chosen = byId("test").selectedIndex, { timeline, calibration } = DATA.tests[chosen];
    document.querySelectorAll(".test").forEach((test, index) => (test.hidden = index !== chosen));
    const lines = { field: "line", title: null, sort: null };
    draw(byId("test-timeline"), () => ({
      height: 200,
      data: { values: timeline.flatMap(({ date, observed, expected }) => [{ date, line: "Recorded", crimes: observed }, { date, line: "Forecast", crimes: expected }]) },
      mark: { type: "line", strokeWidth: 1.7, point: timeline.length < 3 },
      encoding: {
        x: dateAxis(),
        y: { field: "crimes", type: "quantitative", title: null, scale: { zero: false } },
        color: { ...lines, scale: { range: [INK, BLUE] } },
        strokeDash: { ...lines, scale: { range: [[1, 0], [5, 3]] } },
      },
    }));
    const share = { type: "quantitative", title: null, axis: { format: ".0%" } };
    draw(byId("calibration"), () => ({
      height: 190,
      layer: [
        {
          data: { values: calibration },
          mark: { type: "bar", color: "#7ba7cf", stroke: "white" },
          encoding: {
            x: { field: "pit_from", type: "quantitative", bin: "binned", title: "Percentile of the forecast at which the count fell", axis: { format: ".0%" } },
            x2: { field: "pit_to" },
            y: { field: "share", ...share },
            tooltip: { field: "share", format: ".1%" },
          },
        },
        { data: { values: [{}] }, mark: { type: "rule", color: INK, strokeDash: [4, 3] }, encoding: { y: { datum: 0.1, ...share } } },
      ],
    }));
  }
  byId("test").addEventListener("change", show);
  show();
}
