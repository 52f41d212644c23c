// Runs before a page's own scripts, and keeps what settling needs to know: when the DOM last
// changed, and which of the page's timers are still to fire.
(() => {
  const now = performance.now.bind(performance);
  const later = window.setTimeout.bind(window);
  const timers = new Map();
  const intervals = new Set();
  let changes = 0;
  let changedAt = now();

  // Chromium fetches what speculation rules name without passing the request guard. It reads them
  // in a microtask, which comes after this observer's.
  const scripts = document.getElementsByTagName("script");
  const dropSpeculation = () => {
    for (const script of [...scripts]) {
      if (script.type.trim().toLowerCase() === "speculationrules") script.remove();
    }
  };

  new MutationObserver(() => {
    dropSpeculation();
    changes += 1;
    changedAt = now();
  }).observe(document, { subtree: true, childList: true, characterData: true });

  const watch = (name, after) => {
    window[name] = new Proxy(window[name], {
      apply(original, self, args) {
        const id = Reflect.apply(original, self, args);
        after(id, args);
        return id;
      },
    });
  };
  const forget = (_, [id]) => {
    timers.delete(id);
    intervals.delete(id);
  };
  watch("setTimeout", (id, [, delay]) => timers.set(id, now() + (Number(delay) || 0)));
  watch("setInterval", (id) => intervals.add(id));
  watch("clearTimeout", forget);
  watch("clearInterval", forget);

  const state = () => {
    const time = now();
    let nextTimer = null;
    for (const [id, due] of timers) {
      if (due < time) timers.delete(id);
      else nextTimer = Math.min(nextTimer ?? Infinity, (due - time) / 1000);
    }
    return {
      version: `${performance.timeOrigin}:${changes}`,
      parsed: document.readyState !== "loading",
      quiet_for: (time - changedAt) / 1000,
      next_timer: nextTimer,
      has_interval: intervals.size > 0,
      is_inert: isInert(),
    };
  };

  // Nothing in such a document can run a script, so it will not change.
  const isInert = () =>
    document.readyState === "complete" &&
    !document.querySelector("script:not([type*=json]), [onload], [onerror], iframe, frame");

  // Gives the state once the DOM has been still for `quiet` seconds, or after `limit` at most.
  const rest = (quiet, limit) =>
    new Promise((resolve) => {
      const end = now() + limit * 1000;
      const check = () => {
        const stillAt = document.readyState === "loading" ? now() + 20 : changedAt + quiet * 1000;
        if (isInert() || now() >= Math.min(stillAt, end)) resolve(state());
        else later(check, Math.ceil(Math.min(stillAt, end) - now()));
      };
      addEventListener("pageshow", check, { once: true });
      check();
    });

  // Unlike outerHTML, this includes what web components have drawn in open shadow roots.
  const html = () => {
    const shadowRoots = [];
    for (const root of (function* () { yield document; yield* shadowRoots; })()) {
      for (const element of root.querySelectorAll("*")) {
        if (element.shadowRoot) shadowRoots.push(element.shadowRoot);
      }
    }
    const top = document.documentElement;
    if (!top) return "";
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    if (!shadowRoots.length || !top.getHTML) return doctype + top.outerHTML;
    const start = top.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
    return `${doctype}${start}${top.getHTML({ shadowRoots })}</html>`;
  };

  Object.defineProperty(window, Symbol.for("probe"), { value: { state, rest, html } });
})();
