// Tables that show their first rows, and more on request.
const MORE_ROWS = 200;
const indices = (list) => list.map((_, index) => index);
const cell = (text, className = "") => element("td", { className }, text);
const range = (low, high) => `${number(low)} to ${number(high)}`;
const byName = new Intl.Collator("en", { numeric: true }).compare;

function tableRow(heading, ...cells) {
  return element("tr", {}, element("th", { scope: "row" }, heading), ...cells);
}

function fillTable(id, items, makeRow, shown = 10) {
  const more = byId(`${id}-more`);
  if (items.length <= shown + 4) shown = items.length;
  byId(id).replaceChildren(...items.slice(0, shown).map(makeRow));
  const left = items.length - shown;
  more.hidden = !left;
  more.textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${number(left)}` : `Show ${left} more`;
  more.onclick = () => fillTable(id, items, makeRow, shown + MORE_ROWS);
}
