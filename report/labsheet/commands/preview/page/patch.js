// Most saves only change prose, and swapping that in is quicker and calmer than a reload.
// Scripts have changed the page in the window, so the pages are compared as they were served.
const isProse = (node) => node.matches("p, ul, ol, blockquote, figcaption") && !node.matches("[role]")
  && !node.querySelector("details, form, pre, table, img, iframe, script, .ls-fold, [role=tablist], .ls-chart");

// Ids for the search shift with each new paragraph, and must not make the rest look changed.
const takeIds = (main) => every("[id^=ls-passage-]", main).map((element) => {
  const { id } = element;
  element.removeAttribute("id");
  return [element, id];
});

const twins = new WeakMap(); // From each element as served to the one in the window.
const pair = (served, others, twin = (other) => other) => {
  const theirs = [others, ...others.querySelectorAll("*")];
  [served, ...served.querySelectorAll("*")].forEach((element, at) => twins.set(element, twin(theirs[at])));
};

// The runs of prose in an element, and the other children that part them.
const runsOf = (element) => {
  const [runs, others] = [[[]], []];
  for (const child of element.children) {
    if (isProse(child)) runs.at(-1).push(child); else { others.push(child); runs.push([]); }
  }
  return { runs, others };
};
const ownText = (element) => [...element.childNodes].map((node) => node.nodeValue?.trim() ?? "").join("");

// Adds to `steps` what turns `old` into `next` in the window, and says whether that is possible.
const plan = (old, next, steps) => {
  const same = (a, b) => a.isEqualNode(b) && (pair(b, a, (element) => twins.get(element)), true);
  if (same(old, next)) return true;
  const [was, now] = [runsOf(old), runsOf(next)];
  const alike = old.cloneNode().isEqualNode(next.cloneNode()) && !ownText(old) && !ownText(next);
  if (!alike || was.others.length !== now.others.length) return false;
  twins.set(next, twins.get(old));
  now.runs.forEach((fresh, at) => {
    const stale = was.runs[at];
    let [above, below] = [was.others[at - 1], was.others[at]];
    while (stale.length && fresh.length && same(stale[0], fresh[0])) { above = stale.shift(); fresh.shift(); }
    while (stale.length && fresh.length && same(stale.at(-1), fresh.at(-1))) { below = stale.pop(); fresh.pop(); }
    if (stale.length || fresh.length) steps.push(() => {
      const copies = fresh.map((block) => document.importNode(block, true));
      fresh.forEach((block, index) => pair(block, copies[index]));
      if (stale.length || below) twins.get(stale[0] ?? below).before(...copies);
      else if (above) twins.get(above).after(...copies);
      else twins.get(old).append(...copies);
      for (const block of stale) twins.get(block).remove();
    });
  });
  return now.others.every((other, at) => plan(was.others[at], other, steps));
};

const MAIN = /<main\b[^]*<\/main>/;
const frameOf = (html) => html.replace(MAIN, "").replace(/<style data-preview>[^]*/, "");
const inert = document.implementation.createHTMLDocument();

// This script runs before any other has touched the content.
let servedMain = document.querySelector("main") && inert.importNode(document.querySelector("main"), true);
if (servedMain) {
  pair(servedMain, document.querySelector("main"));
  takeIds(servedMain);
}

const patch = (before, html) => {
  if (!servedMain || !MAIN.test(html) || frameOf(before) !== frameOf(html)) return false;
  const next = new DOMParser().parseFromString(html.match(MAIN)[0], "text/html").querySelector("main");
  const [ids, steps] = [takeIds(next), []];
  if (!plan(servedMain, next, steps)) return false;
  const place = steps.length && notePlace();
  for (const step of steps) step();
  for (const [element, id] of ids) if (twins.get(element).id !== id) twins.get(element).id = id;
  if (place) returnTo(place);
  servedMain = next;
  return true;
};
