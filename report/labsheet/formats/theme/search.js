// Searching the course's passages, and showing the words where they stand.
for (const button of all(".ls-search-button")) {
  const MOST_RESULTS = 50;

  // Case, accents and the shape of quotes and dashes make no difference.
  const SAME = { "’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "–": "-", "‐": "-", ß: "ss", œ: "oe", æ: "ae", ς: "σ" };
  const fold = (text) => text.replace(/[^\0-\x7f]/gu, (sign) =>
    sign.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/./gu, (plain) => SAME[plain] ?? plain)).toLowerCase();
  const termsOf = (query) => [...fold(query).matchAll(/"([^"]+)"|[^\s"]+/g)].map((term) => term[1] ?? term[0]);

  // Where the terms stand in `text`: the whole phrase if it is there, or else each word.
  const spansIn = (text, terms) => {
    const origins = [];
    let folded = "";
    for (const { 0: sign, index } of text.matchAll(/\s+|./gsu)) {
      const plain = /\s/.test(sign) ? " " : fold(sign);
      origins.push(...Array(plain.length).fill([index, index + sign.length]));
      folded += plain;
    }
    const spans = [];
    for (const term of folded.includes(terms.join(" ")) ? [terms.join(" ")] : terms) {
      for (let at = folded.indexOf(term); term && at >= 0; at = folded.indexOf(term, at + term.length)) {
        spans.push([origins[at][0], origins[at + term.length - 1][1]]);
      }
    }
    return spans.sort((a, b) => a[0] - b[0]).filter((span, n) => !n || span[0] >= spans[n - 1][1]);
  };

  const highlight = (element, terms) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const nodes = [];
    let text = "";
    while (walker.nextNode()) {
      if (walker.currentNode.parentElement.closest("svg, script, style")) continue;
      nodes.push([walker.currentNode, text.length]);
      text += walker.currentNode.data;
    }
    for (const [from, to] of spansIn(text, terms).reverse()) {
      for (const [node, start] of nodes.filter(([node, start]) => start < to && start + node.length > from)) {
        const range = new Range();
        range.setStart(node, Math.max(from - start, 0));
        range.setEnd(node, Math.min(to - start, node.length));
        range.surroundContents(make("mark", { className: "ls-found" }));
      }
    }
    return element;
  };

  const land = (target, query) => {
    for (const mark of all("main .ls-found")) mark.replaceWith(...mark.childNodes);
    const passage = target.tagName === "SECTION" ? target.firstElementChild : target;
    const found = highlight(passage, termsOf(query)).querySelector(".ls-found") ?? passage;
    reveal(found);
    (found.closest(".ls-math") ?? found).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  };

  const ranked = (index, terms) => {
    const phrase = terms.join(" ");
    const whole = new RegExp(`(?<![\\p{L}\\d])${phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\p{L}\\d])`, "u");
    const score = ({ folded, kind, href }) => {
      const inText = terms.filter((term) => folded.includes(term)).length;
      return 16 * (inText === terms.length) + 8 * folded.includes(phrase) + 4 * whole.test(folded)
        + 2 * (kind === "heading") + isHere(href);
    };
    // Some of the words may be in the passage's heading.
    return index
      .filter(({ folded, above }) => terms.some((term) => folded.includes(term))
        && terms.every((term) => folded.includes(term) || above.includes(term)))
      .map((entry) => [score(entry), entry]).sort((a, b) => b[0] - a[0]).map(([, entry]) => entry);
  };
  const pageOf = (href) => new URL(href, location).pathname.replace(/(index)?(\.html)?$/, "");
  const isHere = (href) => pageOf(href) === pageOf(location.href);

  const result = ({ href, title, section, text, kind }, query, terms) => {
    const first = spansIn(text, terms)[0]?.[0] ?? 0;
    const line = text.lastIndexOf("\n", first) + 1; // Of code, only the line that matches.
    const start = first - line > 60 ? Math.min(text.indexOf(" ", first - 50) + 1 || first, first) : line;
    const rest = text.slice(start).split("\n")[0];
    const excerpt = (start > line ? "… " : "") + rest.slice(0, 190) + (rest.length > 190 ? " …" : "");
    const place = [title, section].filter((part) => part && part !== text).join(" › ");
    const [page, at] = href.split("#"); // With a #, the browser would scroll elsewhere after us.
    const link = make("a", { href: `${page}?${new URLSearchParams({ q: query, at })}` },
      make("small", {}, place), highlight(make("span", { className: `ls-found-${kind}` }, excerpt), terms));
    link.addEventListener("click", (event) => {
      const target = isHere(href) && document.getElementById(at);
      if (!target || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      box.close();
      history.pushState(null, "", `#${at}`);
      target.tabIndex = target.tabIndex; // So that the keyboard goes on from there.
      land(target, query);
      target.focus({ preventScroll: true });
    });
    return make("li", {}, link);
  };

  const input = make("input", { type: "search", placeholder: button.title, autocomplete: "off", spellcheck: false });
  input.setAttribute("aria-label", button.title);
  const status = make("p");
  status.setAttribute("role", "status");
  const results = make("ul");
  const box = dialog("ls-search", button.title, make("div", {}, input, status, results));

  let index;
  const load = () => index ??= fetch("search.json", { cache: "no-cache" }).then((answer) => answer.json())
    .then((entries) => entries.map((entry) => ({ ...entry, folded: fold(entry.text).replace(/\s+/g, " "), above: fold(entry.section) })))
    .catch(() => { index = undefined; });
  const search = async () => {
    const entries = await load();
    const terms = termsOf(input.value);
    const found = entries && terms.length ? ranked(entries, terms) : [];
    results.replaceChildren(...found.slice(0, MOST_RESULTS).map((entry) => result(entry, input.value, terms)));
    status.textContent = !entries ? say("search-failed") : !terms.length ? ""
      : say(found.length ? "search-found" : "search-nothing", { count: found.length });
  };
  const open = () => { box.showModal(); input.select(); search(); };

  button.hidden = false;
  button.addEventListener("click", open);
  input.addEventListener("input", search);
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [input, ...all("a", results)];
    if (event.key === "Escape") box.close();
    if (step) { event.preventDefault(); stops[stops.indexOf(event.target) + step]?.focus(); }
    if (event.key === "Enter" && event.target === input && !event.isComposing) {
      await search();
      results.querySelector("a")?.click();
    }
  });
  document.addEventListener("keydown", (event) => {
    const typing = event.target.isContentEditable || event.target.closest("input, textarea, select, dialog");
    if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) { event.preventDefault(); open(); }
  });

  const asked = new URLSearchParams(location.search);
  const target = asked.has("q") && document.getElementById(asked.get("at"));
  if (target) {
    history.replaceState(null, "", location.pathname); // Before links are resolved against it.
    onArrival(() => land(target, asked.get("q")));
  }
}
