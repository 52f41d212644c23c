// Remembers the rows of a list that each click replaces, as a pager's does, and puts them back.
(() => {
  const LEAST_ROWS = 3;
  const lost = new Map(); // The rows of earlier pages, by their text.
  let turned = null; // The place of their list.
  let before = [];

  const kindOf = (element) => `${element.tagName}.${element.classList[0] ?? ""}`;
  const rowsOf = (list) => [...list.children].filter((row) => row.textContent.trim());
  // A script may replace the list itself, and its new one is in the same kinds of element.
  const placeOf = (element) =>
    element === document.body ? "" : `${placeOf(element.parentElement)}>${element.tagName}#${element.id}`;

  const remember = () => {
    const lists = [...document.querySelectorAll(`body :has(> :nth-child(${LEAST_ROWS}))`)];
    before = lists.flatMap((list) => {
      const rows = rowsOf(list);
      const kind = rows.length && kindOf(rows[rows.length >> 1]);
      if (rows.filter((row) => kindOf(row) === kind).length < LEAST_ROWS) return [];
      const copies = rows.map((row) => ({ text: row.textContent, html: row.outerHTML }));
      return [{ list, place: placeOf(list), tag: list.tagName, kind, rows: copies }];
    });
  };

  const find = ({ list, place, tag, kind }) => {
    if (list.isConnected) return list;
    const others = [...document.body.querySelectorAll(tag)].filter((each) => placeOf(each) === place);
    const alike = (each) => rowsOf(each).filter((row) => kindOf(row) === kind).length;
    return others.filter(alike).sort((a, b) => alike(b) - alike(a))[0];
  };

  // A list that has grown, or in which a row or two was edited, has not turned its page.
  const noteLostRows = () => {
    const losses = before.flatMap((each) => {
      const list = find(each);
      const texts = new Set(list ? rowsOf(list).map((row) => row.textContent) : []);
      const gone = each.rows.filter((row) => !texts.has(row.text));
      const hasTurned = list && gone.length >= LEAST_ROWS && 2 * gone.length > each.rows.length;
      const shown = hasTurned ? document.body.textContent : "";
      const rows = hasTurned ? gone.filter((row) => !shown.includes(row.text)) : [];
      const size = rows.reduce((sum, row) => sum + row.text.length, 0);
      return rows.length >= LEAST_ROWS ? [{ each: { ...each, list }, rows, size }] : [];
    });
    // Of lists within one another, the innermost has the items.
    const inner = losses.filter((a) => !losses.some((b) => b !== a && a.each.list.contains(b.each.list) && 2 * b.size > a.size));
    const [most] = inner.sort((a, b) => b.size - a.size);
    if (!most) return;
    turned = most.each;
    for (const row of most.rows) if (!lost.has(row.text)) lost.set(row.text, row.html);
  };

  return {
    beforeClick() {
      noteLostRows();
      remember();
    },

    putRowsBack() {
      noteLostRows();
      const list = turned && find(turned);
      if (!list) return;
      for (const row of rowsOf(list)) lost.delete(row.textContent);
      const whole = list.cloneNode(true); // The page's scripts hold the list, and would undo this.
      whole.insertAdjacentHTML("afterbegin", [...lost.values()].join(""));
      list.replaceWith(whole);
    },
  };
})();
