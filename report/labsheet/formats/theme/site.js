// Reading a page. It reads without any script. The files that follow this one share its names.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties, ...parts) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...parts);
  return element;
};
const WORDS = JSON.parse(document.getElementById("ls-words").textContent);
const say = (name, blanks = {}) => WORDS[name].replace(/\{(\w+)\}/g, (_, blank) => blanks[blank]);

// Opens whatever `target` is folded away in, and says whether it was out of sight.
const reveal = (target) => {
  const hidden = !target.checkVisibility?.();
  for (let above = target; above; above = above.parentElement) {
    if (above.tagName === "DETAILS") above.open = true;
  }
  target.dispatchEvent(new Event("ls-reveal", { bubbles: true }));
  return hidden;
};

// Now, and again when fonts and tabs have settled the layout.
const onArrival = (land) => {
  queueMicrotask(land);
  addEventListener("pageshow", () => document.fonts.ready.then(land), { once: true });
};

const dialog = (className, label, ...parts) => {
  const close = make("button", { type: "button", className: "ls-close" }, say("page-close"));
  const box = make("dialog", { className }, ...parts, close);
  box.setAttribute("aria-label", label);
  box.addEventListener("click", ({ target }) => [box, close].includes(target) && box.close());
  document.body.append(box);
  return box;
};

{ // A link leads to its target even inside a closed solution.
  const targetOf = (hash) => {
    try { return document.getElementById(decodeURIComponent(hash.slice(1))); } catch { return null; }
  };
  const land = () => {
    const target = targetOf(location.hash);
    if (target) { reveal(target); target.scrollIntoView({ behavior: "instant" }); }
  };
  addEventListener("hashchange", land);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (link?.hash && link.href === location.href) land();
  });
  const target = targetOf(location.hash);
  const returning = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  if (target) {
    // After a reload the browser goes back to the reader's place, unless that was folded away.
    queueMicrotask(() => (reveal(target) || !returning) && onArrival(land));
  }
}

for (const block of all("main .ls-code, main div.ls-listing")) {
  const button = make("button", { type: "button", className: "ls-copy" }, say("page-copy"));
  button.addEventListener("click", async () => {
    const code = block.querySelector("code");
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = say("page-copied");
    } catch { // Browsers keep the clipboard from a site served without https.
      getSelection().selectAllChildren(code);
      button.textContent = say(document.execCommand("copy") ? "page-copied" : "page-copy-keys");
    }
    setTimeout(() => { button.textContent = say("page-copy"); }, 1500);
  });
  block.append(button);
}

for (const header of all(".ls-fold")) {
  header.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") { event.preventDefault(); header.click(); }
  });
}

for (const showAll of all(".ls-show-all")) {
  const solutions = all("details.ls-solution");
  const allOpen = () => solutions.every((solution) => solution.open);
  const reflect = () => showAll.setAttribute("aria-checked", allOpen());
  showAll.hidden = false;
  showAll.addEventListener("click", () => {
    const open = !allOpen();
    for (const solution of solutions) solution.open = open;
    reflect();
  });
  for (const solution of solutions) solution.addEventListener("toggle", reflect);
}

for (const contents of all("details.ls-contents")) {
  document.addEventListener("click", ({ target }) => {
    if (!contents.firstElementChild.contains(target)) contents.open = false;
  });
  contents.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") { contents.open = false; contents.firstElementChild.focus(); }
  });
}

{ // What is wider than the page says so, takes the keyboard, and shrinks to fit on paper.
  const PAPER = 640; // Pixels between the margins, with room for an exercise's frame.
  const observer = new ResizeObserver((changes) => {
    const sizes = changes.map(({ target }) => [target, target.scrollWidth, target.clientWidth]);
    requestAnimationFrame(() => {
      for (const [box, needs, has] of sizes) {
        const cut = needs > has + 1;
        if (cut) box.dataset.cue = say("page-scrolls"); else delete box.dataset.cue;
        box.tabIndex = cut || box.scrollHeight > box.clientHeight + 8 ? 0 : -1;
      }
    });
  });
  document.fonts.ready.then(() => all(".ls-scrolls").forEach((box) => observer.observe(box)));
  const fit = () => {
    const widths = all(".ls-table table").map((table) => [table, table.offsetWidth]);
    for (const [table, width] of widths) {
      const wide = width > PAPER && width > table.parentElement.clientWidth + 1;
      const unwrapped = width > PAPER && table.closest(".ls-output");
      if (wide || unwrapped) table.style.setProperty("--fit", PAPER / width);
    }
  };
  addEventListener("beforeprint", fit);
}

{ // A figure enlarges in place. Without this, its link opens the picture.
  let viewer;
  const picture = make("img");
  document.addEventListener("click", (event) => {
    const shown = event.target.closest(".ls-enlarge")?.querySelector("img");
    if (!shown || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (!viewer) {
      viewer = dialog("ls-viewer", say("page-enlarged"), picture);
      picture.addEventListener("click", () => viewer.close());
    }
    const filling = Math.min(innerWidth, (innerHeight * shown.width) / shown.height) - 32;
    const legible = innerWidth < 600 ? shown.width * 2.4 : shown.width * 1.3;
    const width = Math.max(Math.min(filling, shown.width * 2.5), legible);
    Object.assign(picture, { src: shown.src, alt: shown.alt });
    picture.style.width = `${width}px`;
    viewer.showModal();
    viewer.scrollTo(0, 0);
  });
}
