const SHADES = { range: ["#f1f5fa", "#a9c8e4", "#4f8fc4", "#123f6d"], interpolate: "lab" };

// A map of the regions under the user's landmarks. Each of `rows` has `region`, `label` and `value`.
function regionMap(width, rows, { color, tooltip, tallest, names = true, overlays = [] }) {
  const { shapes, outlines, extent } = DATA.map;
  const scale = Math.min((width - 12) / extent[0], tallest / extent[1]);
  const left = (width - 6 - scale * extent[0]) / 2;
  const features = (list) => ({
    values: list.filter((row) => shapes[row.region]).map((row) => ({ type: "Feature", geometry: shapes[row.region], ...row })),
  });
  const outline = (mark) => ({ type: "geoshape", filled: false, aria: false, strokeJoin: "round", ...mark });
  const labels = { values: names ? spacedNames(scale, left, width - 6) : [] };
  const label = (mark) => ({
    data: labels,
    mark: { type: "text", fontSize: 11, aria: false, ...mark },
    encoding: { x: { field: "x", type: "quantitative", scale: null, axis: null }, y: { field: "y", type: "quantitative", scale: null, axis: null }, text: { field: "name" } },
  });
  return {
    height: Math.ceil(scale * extent[1]) + 4,
    padding: { left: 3, top: 0, right: 0, bottom: 0 },
    width: width - 6,
    autosize: { type: "pad" },
    projection: { type: "identity", scale, translate: [left, 2] },
    layer: [
      {
        name: "regions",
        data: features(rows),
        mark: { type: "geoshape", stroke: "white", strokeWidth: shapes.length > 1000 ? 0 : 0.6, aria: false },
        encoding: { color: { field: "value", type: "quantitative", ...color }, tooltip },
      },
      { data: { values: outlines.map((geometry) => ({ type: "Feature", geometry })) }, mark: outline({ stroke: INK, strokeWidth: 0.6, opacity: 0.5 }) },
      ...overlays.map(({ rows, mark, ...rest }) => ({ data: features(rows), mark: outline(mark), ...rest })),
      label({ stroke: "white", strokeWidth: 3, strokeJoin: "round", strokeOpacity: 0.85 }),
      label({ fill: INK }),
    ],
  };
}

// The names that fit without touching one another.
function spacedNames(scale, left, width) {
  const placed = [], gap = width < 500 ? 10 : 0;
  for (const each of DATA.map.names) {
    const name = each.name.length > 22 ? `${each.name.slice(0, 20)}…` : each.name;
    const [x, y, reach] = [left + scale * each.x, scale * each.y + 2, 2.9 * name.length + 3];
    const touches = (other) => Math.abs(other.x - x) < other.reach + reach + gap && Math.abs(other.y - y) < 14 + gap;
    if (x > reach && x + reach < width && !placed.some(touches)) placed.push({ name, x, y, reach });
  }
  return placed;
}
