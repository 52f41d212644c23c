// Each .list shows a page of its rows: those that have every word of its search box.
for (const list of document.querySelectorAll(".list")) {
  const search = list.querySelector("input");
  const outcome = list.querySelector("select");
  const more = list.querySelector("button");
  const status = list.querySelector("[role=status]");
  const rows = [...list.querySelectorAll("tbody > tr")];
  const pageSize = Number(list.dataset.page);
  let limit = pageSize;
  let texts;

  // A URL is found by its encoded letters too, as they would be typed.
  const decoded = (text) => text.replace(/(%[0-9a-f]{2})+/gi, (run) => {
    try { return decodeURIComponent(run); } catch { return run; }
  });
  const searchable = (text) => decoded(text).normalize().toLowerCase();

  const show = () => {
    const words = searchable(search?.value ?? "").split(/\s+/).filter(Boolean);
    if (words.length) texts ??= rows.map((row) => searchable(row.textContent));
    let matches = 0;
    rows.forEach((row, index) => {
      const hasOutcome = !outcome?.value || row.dataset.outcome === outcome.value;
      const fits = hasOutcome && words.every((word) => texts[index].includes(word));
      if (fits) matches += 1;
      const hidden = !fits || matches > limit;
      if (row.hidden !== hidden) row.hidden = hidden;
    });
    const [shown, all] = [Math.min(limit, matches), matches].map((n) => n.toLocaleString("en"));
    status.textContent = matches ? `${shown} of ${all} shown` : "Nothing matches";
    more.hidden = matches <= limit;
  };
  const restart = () => { limit = pageSize; show(); };

  search?.addEventListener("input", restart);
  outcome?.addEventListener("change", restart);
  more.addEventListener("click", () => { limit += 200; show(); });
  show();
}
