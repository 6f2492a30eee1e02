// The reader's place and what they have unfolded, known by content, so that no edit misleads them.
const every = (selector, within = document) => [...within.querySelectorAll(selector)];
const wordsOf = (element) => (element?.textContent ?? "").replace(/\s+/g, " ").trim().slice(0, 120);

const landmarks = () => {
  const counts = {};
  return every("main :is(h1, h2, h3, h4, p, li, pre, table, img, summary)").map((element) => {
    const words = `${element.tagName} ${wordsOf(element) || element.alt}`;
    return [`${words} ${counts[words] = (counts[words] ?? 0) + 1}`, element];
  });
};
const inSight = (element) => element.checkVisibility?.() ?? element.getClientRects().length;

// The blocks nearest to the top of the window. An edit may change some, and any one will do.
const notePlace = () => {
  const seen = landmarks().filter(([, element]) => inSight(element))
    .map(([name, element]) => [name, element.getBoundingClientRect().top]);
  const distance = ([name, top]) => (top < 0 ? innerHeight - top : top) + (name.endsWith(" 1") ? 0 : 1e4);
  return { top: scrollY, near: scrollY ? seen.sort((a, b) => distance(a) - distance(b)).slice(0, 40) : [] };
};
const returnTo = ({ top, near }) => {
  const present = new Map(landmarks());
  const [name, was] = near.find(([name]) => present.has(name) && inSight(present.get(name))) ?? [];
  const moved = name ? scrollY + present.get(name).getBoundingClientRect().top - was : top;
  if (Math.abs(moved - scrollY) >= 1) scrollTo({ top: moved, behavior: "instant" });
};

const FOLDS = {
  "main details": {
    label: (fold) => fold.querySelector("summary"),
    get: (fold) => fold.open,
    set: (fold, open) => { fold.open = open; },
  },
  "main .ls-fold + *": {
    label: (fold) => fold.previousElementSibling,
    get: (fold) => fold.previousElementSibling.getAttribute("aria-expanded") === "true",
    set: (fold, open) => {
      fold.classList.toggle("show", open);
      fold.previousElementSibling.classList.toggle("collapsed", !open);
      fold.previousElementSibling.setAttribute("aria-expanded", open);
    },
  },
  "main [role=tablist]": {
    label: (tabs) => tabs,
    body: (tabs) => tabs.nextElementSibling,
    get: (tabs) => every("[role=tab]", tabs).map((tab) => [wordsOf(tab), tab.matches(".active")]),
    set: (tabs, were) => {
      const now = every("[role=tab]", tabs);
      const at = were.findIndex(([, active]) => active);
      const chosen = now.find((tab) => wordsOf(tab) === were[at]?.[0]) ?? now[at];
      for (const tab of chosen ? now : []) {
        const pane = document.getElementById(tab.getAttribute("aria-controls"));
        for (const part of [tab, pane]) part?.classList.toggle("active", tab === chosen);
        tab.setAttribute("aria-selected", tab === chosen);
      }
    },
  },
};

// Each fold's names, from the most telling to the least.
const foldsOf = (selector) => every(selector).map((fold) => {
  const { label, body = () => fold } = FOLDS[selector];
  const kind = fold.tagName === "DETAILS" ? fold.className : "";
  const within = fold.closest(".ls-exercise, section")?.id;
  const words = wordsOf(body(fold)?.querySelector("p, pre, li"));
  const title = wordsOf(label(fold));
  const names = [[within, words], [words], [within, title], [title], [within], []];
  return { fold, names: names.map((name) => [kind, ...name].join("|")) };
});

const noteFolds = () => Object.entries(FOLDS).map(([selector, { get }]) =>
  foldsOf(selector).map(({ fold, names }) => ({ names, state: get(fold) })));

const restoreFolds = (noted) => Object.entries(FOLDS).forEach(([selector, { set }], kind) => {
  let [before, now] = [noted[kind], foldsOf(selector)];
  for (const level of now[0]?.names.keys() ?? []) {
    for (const name of new Set(now.map(({ names }) => names[level]))) {
      const [were, are] = [before, now].map((side) => side.filter(({ names }) => names[level] === name));
      if (were.length !== are.length) continue;
      are.forEach(({ fold }, index) => set(fold, were[index].state));
      before = before.filter((fold) => !were.includes(fold));
      now = now.filter((fold) => !are.includes(fold));
    }
  }
});
