// Scrolls to the bottom a screen at a time, and remembers the rows of any list that recycles them.
(() => {
  const MAX_SCREENS = 300;
  const lists = new Map(); // For each list, its rows by their text.

  const overflow = (element) => element.scrollHeight - element.clientHeight;
  const panes = [...document.querySelectorAll("body *")].filter(
    (element) =>
      overflow(element) > 50 &&
      element.clientHeight > 150 &&
      /auto|scroll/.test(getComputedStyle(element).overflowY) &&
      !element.closest("nav, aside, pre, textarea, select"),
  );
  const scrollers = [document.scrollingElement, ...panes.slice(0, 3)];
  const height = () => scrollers.reduce((sum, each) => sum + each.scrollHeight, 0);
  const pause = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)));

  const rowsOf = (list) => {
    const around = scrollers.filter((each) => each.contains(list));
    const offset = around.reduce((sum, each) => sum + each.scrollTop, 0);
    return [...list.children]
      .filter((row) => row.textContent.trim() && row.offsetHeight)
      .map((row) => ({ row, text: row.textContent, top: row.getBoundingClientRect().top + offset }));
  };

  const remember = () => {
    for (const list of document.querySelectorAll("body :has(> :nth-child(4))")) {
      if (list.textContent.length > 200000) continue;
      if (!lists.has(list)) lists.set(list, new Map());
      for (const { row, text, top } of rowsOf(list)) {
        const rows = lists.get(list);
        if (!rows.has(text)) rows.set(text, { top, copy: row.cloneNode(true) });
      }
    }
  };

  let added = []; // The elements that the page has gained since the last descent began.
  const observer = new MutationObserver((records) => {
    for (const record of records) added.push(record.addedNodes);
  });
  observer.observe(document.body, { subtree: true, childList: true });

  // Under a tall footer, the end of a list that has grown is above the screen, where nothing asks
  // for more. So a descent starts again just above the new rows of the list that grew most.
  const backToNewRows = (scroller, elements) => {
    const gains = new Map();
    for (const element of elements.filter((each) => scroller.contains(each))) {
      const { top, height } = element.getBoundingClientRect();
      const gain = gains.get(element.parentNode) ?? { top, height: 0 };
      if (height) gains.set(element.parentNode, { top: Math.min(top, gain.top), height: gain.height + height });
    }
    const [most] = [...gains.values()].sort((a, b) => b.height - a.height);
    if (!most) return false;
    const edge = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
    const distance = most.top - edge - scroller.clientHeight;
    if (distance < 0) scroller.scrollBy({ top: distance, behavior: "instant" });
    return distance < 0;
  };

  return {
    async toTheBottom() {
      const elements = added.flatMap((nodes) => [...nodes]).filter((node) => node instanceof Element);
      added = [];
      this.height = height();
      for (const scroller of scrollers) {
        const bottom = overflow(scroller);
        remember();
        if (backToNewRows(scroller, elements)) await pause();
        for (let screen = 0; screen < MAX_SCREENS; screen++) {
          remember();
          const before = scroller.scrollTop;
          const step = screen < MAX_SCREENS - 1 ? 0.9 * scroller.clientHeight : bottom;
          scroller.scrollTo({ top: Math.min(bottom, before + step), behavior: "instant" });
          if (scroller.scrollTop >= bottom - 1 || scroller.scrollTop <= before) break;
          await pause();
        }
      }
      await pause();
      remember();
    },

    hasGrown() {
      return height() > this.height;
    },

    // A row that is gone from a place that another now has was only edited, like a clock.
    putRowsBack() {
      observer.disconnect();
      remember();
      for (const [list, rows] of [...lists].reverse()) {
        const now = rowsOf(list);
        const [texts, first] = [new Set(now.map((row) => row.text)), Math.min(...now.map((row) => row.top))];
        const lost = [...rows].filter(([text, { top }]) => !texts.has(text) && top < first - 1);
        if (!list.isConnected || lost.length < 2) continue;
        const all = [...lost.map(([, row]) => row), ...now.map(({ row, top }) => ({ top, copy: row.cloneNode(true) }))];
        const whole = list.cloneNode(false); // The page's scripts hold the list, and would undo this.
        whole.append(...all.sort((a, b) => a.top - b.top).map((row) => row.copy));
        list.replaceWith(whole);
      }
    },
  };
})();
