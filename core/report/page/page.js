// What every page's scripts share. Text from the data reaches the page only as text nodes, and
// reaches a chart only as data, never inside an expression.
const DATA = JSON.parse(document.getElementById("data").textContent);
const INK = "#1b2430", QUIET = "#5a6572", RULE = "#e1e5ea", BLUE = "#1f5c99", ORANGE = "#b8480a";
const BLANK = "–";

const THEME = {
  font: getComputedStyle(document.body).fontFamily,
  background: null,
  view: { stroke: null },
  mark: { color: BLUE },
  range: { category: [BLUE, "#d9730d", "#2a9d8f", "#8a5fa8", "#5a6572", "#c9a400", "#56b4e9", INK] },
  axis: {
    labelColor: QUIET, titleColor: QUIET, labelFontSize: 12, titleFontSize: 12,
    titleFontWeight: "normal", gridColor: RULE, domainColor: "#aab2bc", tickColor: "#aab2bc",
  },
  axisX: { grid: false, labelSeparation: 12 },
  axisY: { domain: false, ticks: false, labelPadding: 6, tickCount: 5 },
  legend: {
    orient: "top", labelColor: QUIET, titleColor: QUIET, labelFontSize: 12, titleFontSize: 12,
    titleFontWeight: "normal", titleLimit: 320,
  },
};

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

function number(value, decimals = 0, signDisplay = "negative") {
  if (value === null || !Number.isFinite(value)) return BLANK;
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay };
  return value.toLocaleString("en", digits).replace("-", "−");
}
const signed = (value, decimals = 0) => number(value, decimals, "exceptZero");
const decimalsFor = (mean) => (mean >= 100 ? 0 : mean >= 1 ? 1 : 2);
const expected = (mean) => number(mean, decimalsFor(mean));
const percent = (share, decimals = 0) => (share === null ? BLANK : `${number(100 * share, decimals)}%`);

// Dates are days, not moments, so every chart reads them in UTC.
const dateAxis = (field = "date") => ({
  field, type: "temporal", title: null, scale: { type: "utc" },
  axis: { tickCount: 6, format: { date: "%-d %b", week: "%-d %b", month: "%b %Y", quarter: "%b %Y", year: "%b %Y", hours: " " } },
});

const charts = new Map();

// `specify(width)` gives a Vega-Lite chart, and `ready(view)` follows each drawing of it.
function draw(target, specify, ready = () => {}) {
  const chart = charts.get(target) ?? { drawn: Promise.resolve() };
  if (!charts.has(target)) resizing.observe(target);
  charts.set(target, Object.assign(chart, { specify, ready, width: target.clientWidth }));
  if (!chart.width) return;
  target.setAttribute("aria-busy", "true");
  const turn = (chart.drawn = chart.drawn.then(async () => {
    if (turn !== chart.drawn) return; // a newer drawing is already waiting
    chart.result?.finalize();
    const spec = specify(chart.width);
    const composed = ["facet", "repeat", "concat", "hconcat", "vconcat"].some((key) => key in spec)
      || ["row", "column", "facet"].some((key) => key in (spec.encoding ?? {}));
    const fitted = composed ? {} : { width: chart.width, autosize: { type: "fit-x", contains: "padding" } };
    const options = { actions: false, renderer: "svg", config: THEME };
    const description = target.getAttribute("aria-label");
    chart.result = await vegaEmbed(target, { description, ...fitted, ...spec }, options);
    ready(chart.result.view);
  }).catch(console.error).finally(() => turn === chart.drawn && target.removeAttribute("aria-busy")));
}

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const chart = charts.get(target);
    if (target.clientWidth && target.clientWidth !== chart.width) draw(target, chart.specify, chart.ready);
  }
});

// Fills a select with options whose values are their positions.
function offer(select, labels, onChange, chosen = 0) {
  select.replaceChildren(...labels.map((label, index) => new Option(label, index)));
  select.selectedIndex = chosen;
  select.closest("label").hidden = labels.length < 2;
  select.addEventListener("change", onChange);
  return select;
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
