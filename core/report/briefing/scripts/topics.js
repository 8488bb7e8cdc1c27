if (DATA.topics) {
  const { isAssociated, topics, headlines, dates, share, low, high, areas, areaOfRegion, lifts, nowcastPeriods, nowcasts } = DATA.topics;
  const headlinesOf = topics.map(({ topic_id }) => headlines.filter((each) => each.topic_id === topic_id));
  const searched = topics.map((topic, index) => [topic.label, topic.words, ...headlinesOf[index].map((each) => each.title)].join(" ").toLowerCase());
  const buttons = topics.map((topic, index) =>
    element("button", { onclick: () => showTopic(index) }, element("span", {}, topic.label), element("span", {}, percent(topic.crime_share, 1))));

  function search() {
    const words = byId("topic-search").value.toLowerCase().split(/[\s,]+/);
    const found = indices(topics).filter((index) => words.every((word) => searched[index].includes(word)));
    byId("topic-list").replaceChildren(...found.map((index) => element("li", {}, buttons[index])));
    byId("topic-count").textContent = `${found.length} of ${topics.length} topics, with the model's share of the crime`;
    if (found.length) showTopic(found[0]);
  }

  function headline({ title, url, published_on }) {
    const text = /^https?:\/\//i.test(url) ? element("a", { href: url, rel: "noreferrer" }, title) : title;
    const date = new Date(published_on).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
    return element("li", {}, text, element("span", { className: "quiet" }, date));
  }

  function showTopic(index) {
    const topic = topics[index];
    buttons.forEach((button, each) => (button.ariaCurrent = String(each === index)));
    byId("topic-name").textContent = `Topic ${topic.topic_id}: ${topic.label}`;
    byId("topic-words").textContent = topic.words ?? "";
    byId("topic-share").textContent = [
      isAssociated
        ? `It is associated with ${percent(topic.crime_share, 1)} of the crime.`
        : `The model gives it ${percent(topic.crime_share, 1)} of the crime, but no association has been shown.`,
      topic.word_share === null ? "" : `It holds ${percent(topic.word_share, 1)} of the topics' words.`,
      isAssociated && topic.word_share < 0.1 / topics.length ? "With so few words, that crime is background rather than a link to the text." : "",
      topic.chain_agreement === null ? "" : `Separate fits agree on it by ${number(topic.chain_agreement, 2)} out of 1.`,
    ].join(" ");
    byId("headlines").hidden = !headlinesOf[index].length;
    byId("topic-headlines").replaceChildren(...headlinesOf[index].map(headline));
    const values = dates.map((date, at) => ({ date, share: share[index][at] / 1e4, low: low[index][at] / 1e4, high: high[index][at] / 1e4 }));
    const y = (field) => ({ field, type: "quantitative", title: null, axis: { format: ".1~%" } });
    draw(byId("topic-timeline"), () => ({
      height: 130, data: { values }, encoding: { x: dateAxis() },
      layer: [
        { mark: { type: "area", opacity: 0.2, aria: false }, encoding: { y: y("low"), y2: { field: "high" } } },
        { mark: { type: "line", strokeWidth: 1.5 }, encoding: { y: y("share") } },
      ],
    }));
    showAreas(lifts[index]);
  }

  function showAreas(lift) {
    const strongest = indices(areas).sort((one, other) => lift[other] - lift[one]).slice(0, 3);
    byId("topic-areas").textContent =
      `Strongest in ${strongest.map((area) => `${areas[area]} (${number(lift[area], 2)}×)`).join(", ")}. At 1×, an area has its usual share.`;
    if (!DATA.map) return;
    const rows = areaOfRegion.map((area, region) => ({ region, label: areas[area], value: lift[area] })).filter((row) => row.label);
    // A fixed least range keeps trifling differences from looking like a pattern.
    const domain = [Math.min(0.5, ...lift), Math.max(1.5, ...lift)];
    const color = { title: null, scale: { domain, ...SHADES }, legend: { format: "~f", gradientLength: 160, gradientThickness: 8, tickCount: 3, offset: 6 } };
    const tooltip = [{ field: "label", title: "Area" }, { field: "value", title: "Times its usual share" }];
    draw(byId("topic-map"), (width) => regionMap(width, rows, { color, tooltip, tallest: 280, names: false }));
  }

  function showNowcast() {
    const period = byId("nowcast-period").selectedIndex;
    const rows = nowcasts.filter((row) => row.date === period).sort((one, other) => other.mean - one.mean);
    const basis = rows[0].articles ? `from ${number(rows[0].articles)} articles` : "with no articles, so only an extrapolation";
    const total = rows.reduce((sum, row) => sum + row.mean, 0);
    byId("nowcast-basis").textContent = `About ${number(total)} crimes in ${nowcastPeriods[period]}, ${basis}.`;
    fillTable("nowcast", rows, (row) => tableRow(areas[row.area], cell(expected(row.mean)), cell(range(row.q10, row.q90))), 5);
  }

  byId("topic-search").addEventListener("input", search);
  search();
  if (nowcasts.length) {
    offer(byId("nowcast-period"), nowcastPeriods, showNowcast);
    showNowcast();
  }
}
