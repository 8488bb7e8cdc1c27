{
  // figures[area][type][comparison] is [current, previous, partial]. The first of each is the total.
  const { areas, types, figures } = DATA.compstat;
  const FEWEST_FOR_PERCENT = 30;
  const difference = ([current, previous]) => (current === null || previous === null ? null : current - previous);
  const isListed = (comparisons) => comparisons.some(([current]) => current !== null);

  function row(name, comparisons, isTotal) {
    const cells = comparisons.flatMap(([current, previous, partial], span) => {
      const change = difference([current, previous]);
      const share = change !== null && previous >= FEWEST_FOR_PERCENT ? `${signed((100 * change) / previous)}%` : "";
      const changed = cell(signed(change), change > 0 ? "rise" : change < 0 ? "fall" : "");
      changed.append(" ", element("small", {}, share));
      const figures = [cell((partial ? "† " : "") + number(current)), cell(number(previous)), changed];
      for (const each of figures) each.classList.add(`span-${span}`);
      return figures;
    });
    return Object.assign(tableRow(name, ...cells), { className: isTotal ? "strong" : "" });
  }

  function showTypes() {
    const inArea = figures[byId("compstat-area").selectedIndex];
    const listed = indices(inArea).filter((type) => !type || isListed(inArea[type]));
    fillTable("by-type", listed, (type) => row(types[type], inArea[type], !type), 15);
  }

  const ORDERS = {
    "Largest rise": (comparisons) => difference(comparisons[1]),
    "Largest fall": (comparisons) => difference(comparisons[1]) && -difference(comparisons[1]),
    "Most crime": (comparisons) => comparisons[1][0] ?? comparisons[0][0],
    "Name": () => 0,
  };

  function showAreas() {
    const type = byId("compstat-type").selectedIndex;
    const size = Object.values(ORDERS)[byId("compstat-order").selectedIndex];
    const key = (area) => size(figures[area][type]) ?? -Number.MAX_SAFE_INTEGER;
    const listed = indices(areas).filter((area) => area && isListed(figures[area][type]));
    listed.sort((one, other) => key(other) - key(one) || byName(areas[one], areas[other]));
    fillTable("by-area", listed, (area) => row(areas[area], figures[area][type], false));
  }

  const middleSpan = DATA.period === "month" ? "the quarter" : "28 days";
  const orders = Object.keys(ORDERS).map((name) => (name === "Name" ? name : `${name} in ${middleSpan}`));
  offer(byId("compstat-area"), areas, showTypes);
  offer(byId("compstat-type"), types.slice(0, figures.at(-1).length), showAreas);
  offer(byId("compstat-order"), orders, showAreas, difference(figures[0][0][1]) === null ? 2 : 0);
  byId("compstat-span").addEventListener("change", (event) => (byId("changed").dataset.span = event.target.selectedIndex));
  addEventListener("beforeprint", () => byId("by-area-more").click());
  byId("areas").hidden = areas.length < 2;
  showTypes();
  showAreas();
}
