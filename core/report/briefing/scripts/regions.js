{
  const { labels, areas, isGrid, types, views, parts, periodsPerStep, pastDates, past, scores } = DATA.regions;
  const alphabetical = indices(labels).sort((one, other) => byName(labels[one], labels[other]));
  const chosenType = () => byId("map-type").selectedIndex;
  const chosenView = () => views[byId("map-view").selectedIndex];
  const sum = (list) => list.reduce((total, each) => total + each, 0);
  const byDensity = areas && !isGrid;
  let region = views[0].hotSpots[0][0] ?? 0;
  let mapView = null;

  function choose(chosen) {
    region = chosen;
    byId("map-region").selectedIndex = alphabetical.indexOf(region);
    for (const row of byId("ranking").rows) row.ariaCurrent = String(row.region === region);
    mapView?.signal("chosen", region).runAsync();
    showRegion();
  }

  function reveal(chosen) {
    choose(chosen);
    byId("region").scrollIntoView({ block: "nearest" });
  }

  function showForecast() {
    const view = chosenView(), type = chosenType();
    const means = view.means[type], hotSpots = view.hotSpots[type];
    const rank = new Map(hotSpots.map((each, index) => [each, index + 1]));
    const rows = labels.map((label, each) => ({
      region: each, label, value: byDensity ? means[each] / areas[each] : means[each],
      expected: expected(means[each]), range: range(view.bounds[type][each][1], view.bounds[type][each][4]),
    }));
    const extent = areas
      ? `${percent(sum(hotSpots.map((each) => areas[each])) / sum(areas), 1)} of the area`
      : `${percent(hotSpots.length / labels.length, 1)} of the regions`;
    const crimeShare = percent(sum(hotSpots.map((each) => means[each])) / sum(means) || null);
    byId("hot-spot-share").textContent =
      `Hot spots${DATA.map ? ", outlined in orange," : ""} cover ${extent} and ${crimeShare} of the crime forecast for ${view.dates}.` +
      (byDensity ? " Regions are ranked by crimes per km²." : "");
    const place = (row) => rank.get(row.region) ?? labels.length + 1;
    const ranked = [...rows].sort((one, other) => place(one) - place(other) || other.value - one.value);
    fillTable("ranking", ranked, (row) => {
      const name = element("button", { className: "plain", onclick: () => reveal(row.region) }, row.label);
      const made = tableRow(name, cell(row.expected), cell(row.range), cell(rank.has(row.region) ? `No. ${rank.get(row.region)}` : "", "rise"));
      return Object.assign(made, { region: row.region, ariaCurrent: String(row.region === region) });
    }, 12);
    if (DATA.map) showMap(rows, hotSpots);
    choose(region);
  }

  function showMap(rows, hotSpots) {
    const color = {
      title: byDensity ? "Expected crimes per km²" : `Expected crimes in each ${isGrid ? "cell" : "region"}`,
      scale: { type: "sqrt", zero: true, ...SHADES },
      legend: { gradientLength: 220, gradientThickness: 10, tickCount: 4, offset: 6 },
    };
    const tooltip = [{ field: "label", title: "Region" }, { field: "expected", title: "Expected" }, { field: "range", title: "80% range" }];
    const hot = hotSpots.map((each) => rows[each]), weight = labels.length > 1000 ? 0.6 : 1;
    const overlays = [
      { rows: hot, mark: { stroke: "white", strokeWidth: 3.5 * weight } },
      { rows: hot, mark: { stroke: "#e2690b", strokeWidth: 2 * weight } },
      { rows, mark: { stroke: "white", strokeWidth: 6 }, transform: [{ filter: "datum.region === chosen" }] },
      { rows, mark: { stroke: INK, strokeWidth: 3 }, transform: [{ filter: "datum.region === chosen" }] },
    ];
    mapView = null;
    draw(
      byId("map"),
      (width) => ({ params: [{ name: "chosen", value: region }], ...regionMap(width, rows, { color, tooltip, overlays, tallest: 580 }) }),
      (view) => {
        mapView = view;
        view.signal("chosen", region).runAsync();
        view.addEventListener("click", (_, item) => Number.isInteger(item?.datum?.region) && reveal(item.datum.region));
      },
    );
  }

  function showRegion() {
    const view = chosenView(), type = chosenType();
    const mean = view.means[type][region], bounds = named(BOUNDS, view.bounds[type][region]);
    byId("region-name").textContent = `${labels[region]}: ${types[type]}`;
    byId("region-forecast").textContent =
      `${expected(mean)} crimes are expected for ${view.dates}. Ranges: ${range(bounds.q25, bounds.q75)} (50%), ` +
      `${range(bounds.q10, bounds.q90)} (80%) and ${range(bounds.q025, bounds.q975)} (95%).`;
    const steps = views.filter((each) => each.periods === periodsPerStep);
    const data = { values: steps.map((each) => forecastRow(each.date, each.means[type][region], each.bounds[type][region])) };
    const bar = (low, high, strokeWidth) => ({ data, mark: { type: "rule", color: BLUE, strokeWidth, opacity: 0.45, aria: false }, encoding: { x: dateAxis(), y: countAxis(low), y2: { field: high } } });
    const point = { data, mark: { type: "point", filled: true, size: 70, opacity: 1 }, encoding: { x: dateAxis(), y: countAxis("mean"), tooltip: forecastTip } };
    const ahead = steps.length ? [bar("q025", "q975", 2), bar("q10", "q90", 8), point] : [];
    const layer = [recordedLine(pastDates, past[type][region]), ...ahead];
    draw(byId("region-history"), () => ({ height: 170, layer }));
    if (parts.length) showParts(view.parts[type][region].map((hundredths) => hundredths / 100), mean);
    const [error, coverage, skill] = scores[region];
    byId("region-score")?.replaceChildren(error === null ? "This region has not been tested." :
      `In the test, over all types here, the mean error was ${number(error, 2)}, the 80% ranges held ${percent(coverage)} of the counts, ` +
      `and the gain on the baseline year-mean was ${signed(skill && 100 * skill, 1)}%.`);
  }

  // The long-run rate, then the largest of what moves the forecast from it.
  function showParts(crimes, mean) {
    const decimals = mean >= 100 ? 0 : mean >= 10 ? 1 : 2;
    const size = (part) => Math.abs(crimes[part]);
    const moves = indices(parts).slice(1).filter((part) => size(part) >= 0.5 / 10 ** decimals);
    const shown = moves.sort((one, other) => size(other) - size(one)).slice(0, 4);
    const rest = mean - crimes[0] - sum(shown.map((part) => crimes[part]));
    const title = (part) => parts[part][0].toUpperCase() + parts[part].slice(1);
    byId("region-parts").replaceChildren(
      tableRow(title(0), cell(number(crimes[0], decimals))),
      ...shown.map((part) => tableRow(title(part), cell(signed(crimes[part], decimals)))),
      tableRow("Everything else", cell(signed(rest, decimals))),
      Object.assign(tableRow("Forecast", cell(number(mean, decimals))), { className: "strong" }),
    );
  }

  offer(byId("map-type"), types, showForecast);
  offer(byId("map-view"), views.map((view) => `${view.name} (${view.dates})`), showForecast);
  offer(byId("map-region"), alphabetical.map((each) => labels[each]), (event) => choose(alphabetical[event.target.selectedIndex]));
  showForecast();
}
