// Runs before a page's own scripts, and keeps what settling needs to know: when the DOM last
// changed, which of the page's timers are still to fire, and what its streams and workers are doing.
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

  // A pager, such as DataTables, takes all of a table's rows out and puts the first few back.
  const rowsTakenOut = new WeakMap();
  const noteRowsTakenOut = ({ target, removedNodes }) => {
    if (target.localName !== "tbody") return;
    if (!rowsTakenOut.has(target)) rowsTakenOut.set(target, new Set());
    for (const node of removedNodes) if (node.localName === "tr") rowsTakenOut.get(target).add(node);
  };
  const rowsOnLaterPages = (body) => {
    const rows = rowsTakenOut.get(body);
    const isPaged = rows && body.rows.length >= 5 && [...body.rows].every((row) => rows.has(row));
    return isPaged ? [...rows].filter((row) => !row.parentNode) : [];
  };

  const addedAt = new WeakMap();
  const observer = new MutationObserver((records) => {
    dropSpeculation();
    records.forEach(noteRowsTakenOut);
    changes += 1;
    changedAt = now();
    if (document.readyState === "loading") return;
    for (const { type, target, addedNodes } of records) {
      for (const node of type === "childList" ? addedNodes : [target]) addedAt.set(node, changedAt);
    }
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });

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
  // A late timer may bring content: the page's own script set it, and not to leave the page.
  const lateTimers = new Set();
  const isLate = (callback, delay) =>
    delay > 3000 &&
    delay <= 120000 &&
    !/location|reload|submit/.test(callback) &&
    (new Error().stack?.match(/https?:\/\/[^/]+/)?.[0] ?? location.origin) === location.origin;
  watch("setTimeout", (id, [callback, delay]) => {
    timers.set(id, now() + (Number(delay) || 0));
    if (isLate(callback, delay)) lateTimers.add(id);
  });
  watch("setInterval", (id) => intervals.add(id));
  watch("clearTimeout", forget);
  watch("clearInterval", forget);

  // A framework can start up for a long while with no change, request or timer to show for it. It
  // is at work until its scripts have run, while it posts itself tasks, as React does, and as it
  // asks for its data.
  let workedAt = 0;
  const scriptsRun = new WeakSet();
  for (const end of ["load", "error"]) {
    document.addEventListener(
      end,
      ({ target }) => {
        if (target.localName !== "script") return;
        scriptsRun.add(target);
        workedAt = now();
      },
      true,
    );
  }
  const isYetToRun = (script) =>
    script.src && !script.noModule && /^$|module|javascript/i.test(script.type) && !scriptsRun.has(script);
  for (const [owner, name] of [[MessagePort.prototype, "postMessage"], [XMLHttpRequest.prototype, "send"], [window, "fetch"]]) {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        workedAt = now();
        return Reflect.apply(original, self, args);
      },
    });
  }
  const activeAt = () => {
    const isStarting = document.readyState !== "complete" && [...scripts].some(isYetToRun);
    return isStarting ? now() : Math.max(changedAt, workedAt);
  };

  // A stream delivers while its messages make the text longer. A heartbeat changes no text, and
  // a ticker only replaces some.
  const HOT_RELOAD = /hmr|hot-?reload|live-?reload|browser-sync|sockjs-node|ng-cli-ws|vite-ping|\/esbuild\b/i;
  const A_FEW_WORDS = 15; // In letters.
  const streams = new Map(); // The address of each that is open.
  const addresses = new Set();
  let streamedAt = 0;
  let hasStreamed = false;
  let mostLetters = null;
  // Not \p{L}, which would be looked up as every document parses this script.
  const letters = () => document.body?.textContent.replace(/[\s!-@]+/g, "").length ?? 0;
  const follow = (stream, protocols) => {
    if (HOT_RELOAD.test(`${stream.url} ${protocols}`)) return;
    const { host, pathname } = new URL(stream.url);
    const address = host + pathname.replace(/[^/]*\d[^/]*/g, "*");
    streams.set(stream, address);
    if (!addresses.has(address)) streamedAt = now();
    stream.addEventListener("open", () => {
      streams.set(stream, address);
      if (!addresses.has(address)) streamedAt = now();
      addresses.add(address);
    });
    // An event stream's messages can have any name, so its text is counted from the opening.
    stream.addEventListener("send" in stream ? "message" : "open", () => (mostLetters ??= letters()));
    for (const end of ["close", "error"]) {
      stream.addEventListener(end, () => streams.delete(stream) && addresses.add(address));
    }
  };
  for (const name of ["WebSocket", "EventSource"]) {
    window[name] = new Proxy(window[name], {
      construct(original, args, target) {
        const stream = Reflect.construct(original, args, target);
        follow(stream, args[1]);
        return stream;
      },
    });
  }
  const streaming = () => {
    for (const stream of streams.keys()) if (stream.readyState >= 2) streams.delete(stream);
    const count = streams.size && mostLetters !== null ? letters() : 0;
    if (count >= mostLetters + A_FEW_WORDS) [mostLetters, streamedAt, hasStreamed] = [count, changedAt, true];
    return {
      addresses: [...new Set(streams.values())],
      quiet_for: (now() - streamedAt) / 1000,
      has_delivered: hasStreamed,
    };
  };

  // A worker is busy from a message to it until it answers or is ended. An answer may only
  // report progress, so it counts for another second.
  const busy = new Set();
  let answeredAt = -Infinity;
  const watchWorkers = (name, after) => {
    Worker.prototype[name] = new Proxy(Worker.prototype[name], {
      apply(original, worker, args) {
        const result = Reflect.apply(original, worker, args);
        after(worker);
        return result;
      },
    });
  };
  const release = ({ target }) => {
    busy.delete(target);
    answeredAt = now();
  };
  watchWorkers("postMessage", (worker) => {
    busy.add(worker);
    for (const end of ["message", "error"]) worker.addEventListener(end, release);
  });
  watchWorkers("terminate", (worker) => busy.delete(worker));

  const withShadowRoots = () => {
    const roots = [document];
    for (const root of roots) {
      for (const element of root.querySelectorAll("*")) {
        if (element.shadowRoot) roots.push(element.shadowRoot);
      }
    }
    return roots;
  };

  const AT_WORK = ["verifying", "solving", "computing", "checking"]
    .map((state) => `[data-state=${state}], [state=${state}]`)
    .join();
  const isAtWork = (root) =>
    root.querySelector(AT_WORK) || [...root.querySelectorAll("[aria-busy=true]")].some((each) => each.checkVisibility());
  const isWorking = () => busy.size > 0 || now() - answeredAt < 1000 || withShadowRoots().some(isAtWork);

  const state = () => {
    const time = now();
    let nextTimer = null;
    for (const [id, due] of timers) {
      if (due < time) timers.delete(id);
      else nextTimer = Math.min(nextTimer ?? Infinity, (due - time) / 1000);
    }
    for (const id of lateTimers) if (!timers.has(id)) lateTimers.delete(id);
    return {
      version: `${performance.timeOrigin}:${changes}`,
      parsed: document.readyState !== "loading",
      quiet_for: Math.max(0, time - activeAt()) / 1000,
      next_timer: nextTimer,
      has_late_timer: lateTimers.size > 0,
      has_interval: intervals.size > 0,
      is_inert: isInert(),
      streams: streaming(),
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
        const stillAt = document.readyState === "loading" ? now() + 20 : activeAt() + quiet * 1000;
        if (isInert() || now() >= Math.min(stillAt, end)) resolve(state());
        else later(check, Math.ceil(Math.min(stillAt, end) - now()));
      };
      addEventListener("pageshow", check, { once: true });
      check();
    });

  const shownAt = (node) => (node ? Math.max(addedAt.get(node) ?? 0, shownAt(node.parentNode ?? node.host)) : 0);
  const AROUND_CONTENT =
    "nav, footer, aside, header:not(main *, article *), .navbar, .sidebar, .footer, a[href], button, select";
  const BOXES = "main, tbody, :is(div, section, article, ul, ol, p)[id], main :is(div, section, ul)[class]";
  const isEmptyBox = (box) =>
    !box.textContent.trim() &&
    !box.closest(`${AROUND_CONTENT}, header, form`) &&
    !box.querySelector("img, svg, canvas, video, iframe, input") &&
    box.checkVisibility();

  // Gives each text of a short page with the time at which it came, and names its empty boxes.
  const shown = () => {
    const texts = [];
    for (const root of withShadowRoots()) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      for (let node; (node = walker.nextNode()) && texts.length < 500; ) {
        const [text, parent] = [node.data.trim(), node.parentElement];
        if (!text || !parent?.checkVisibility() || parent.closest(AROUND_CONTENT)) continue;
        if (parent.closest("[aria-hidden=true], [role*=dialog], [class*=cookie i], [id*=consent i]")) continue;
        const at = (performance.timeOrigin + shownAt(node)) / 1000;
        texts.push([text.slice(0, 2000), at, parent.closest("h1, h2, h3") !== null]);
      }
    }
    const boxes = [...document.querySelectorAll(BOXES)].filter(isEmptyBox).slice(0, 50);
    return { texts, boxes: boxes.map((box) => `${box.getAttribute("id") ?? ""} ${box.className}`) };
  };

  // Only the browser knows what style sheets do. These are the attributes that tell page/ of it:
  // a notice that waits out of sight for its turn is hidden, and a box of buttons floats.
  const marks = (roots) => {
    const isFixed = (element) => /fixed|sticky/.test(getComputedStyle(element).position);
    const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]).slice(0, 300);
    const unseen = all(":is(div, section, aside):is([aria-hidden=true], [role=alert]):not([hidden])").filter(
      (each) => isFixed(each) && !each.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
    );
    const [passed, floating] = [new Set(), []];
    for (let element of all("button, [role=button], input[type=button], a[href='#'], a[onclick]")) {
      while ((element = element.parentElement ?? element.parentNode?.host) && !passed.has(element)) {
        passed.add(element);
        if (isFixed(element)) floating.push(element);
      }
    }
    return [...unseen.map((each) => [each, "hidden"]), ...floating.map((each) => [each, "data-occam-floats"])];
  };

  // Unlike outerHTML, this includes what web components have drawn in open shadow roots.
  const serialise = (top, shadowRoots) => {
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    if (!shadowRoots.length || !top.getHTML) return doctype + top.outerHTML;
    const start = top.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
    return `${doctype}${start}${top.getHTML({ shadowRoots })}</html>`;
  };

  const html = () => {
    if (!document.documentElement) return "";
    const roots = withShadowRoots();
    const marked = marks(roots);
    for (const [element, name] of marked) element.setAttribute(name, "");
    const paged = [...document.getElementsByTagName("tbody")].map((body) => [body, rowsOnLaterPages(body)]);
    for (const [body, rows] of paged) for (const row of rows) body.append(row);
    const text = serialise(document.documentElement, roots.slice(1));
    for (const [, rows] of paged) for (const row of rows) row.remove();
    observer.takeRecords();
    for (const [element, name] of marked) element.removeAttribute(name);
    return text;
  };

  Object.defineProperty(window, Symbol.for("probe"), { value: { state, rest, html, shown, isWorking } });
})();
