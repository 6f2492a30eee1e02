// Added to every page of the preview: reloads at the same place, and shows the build's errors.
(async () => {
  let site = Number(document.currentScript.dataset.site);
  const key = `labsheet-preview:${location.pathname}`;
  const toggles = [...document.querySelectorAll("main details")];

  const place = JSON.parse(sessionStorage.getItem(key));
  sessionStorage.removeItem(key);
  if (place) {
    toggles.forEach((toggle, index) => { toggle.open = place.open[index]; });
    const restore = () => scrollTo({ top: place.top, behavior: "instant" });
    restore();
    addEventListener("load", () => document.fonts.ready.then(restore));
  }

  const banner = Object.assign(document.createElement("pre"), { id: "labsheet-error", hidden: true });
  banner.setAttribute("role", "alert");
  banner.style.cssText = `position: fixed; inset: auto 0 0; z-index: 9999; max-height: 60vh; margin: 0;
    padding: 1rem 1.5rem; overflow: auto; border-top: 4px solid #c0392b; background: #2b1513;
    color: #ffe9e6; font-size: 14px; white-space: pre-wrap`;
  document.body.append(banner);

  // The page as served: its paragraphs, and all the rest as one text.
  const source = async () => {
    const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
    const script = page.querySelector("script[data-site]");
    const version = Number(script.dataset.site);
    delete script.dataset.site;
    const paragraphs = [...page.querySelectorAll("main p")].map((paragraph) => {
      const content = paragraph.innerHTML;
      paragraph.replaceChildren();
      return content;
    });
    return { version, paragraphs, rest: page.documentElement.outerHTML };
  };
  const paragraphs = [...document.querySelectorAll("main p")];
  let served = await source().catch(() => null);

  // Most saves only reword a paragraph, and swapping that in is quicker and calmer than a reload.
  const reword = async () => {
    const next = await source();
    const possible = served?.version === site && next.rest === served.rest;
    if (!possible || paragraphs.length !== next.paragraphs.length) return false;
    next.paragraphs.forEach((content, index) => {
      if (content !== served.paragraphs[index]) paragraphs[index].innerHTML = content;
    });
    [served, site] = [next, next.version];
    return true;
  };

  let shown = JSON.stringify({ site, error: "" });
  for (;;) {
    try {
      // A browser allows a site only six connections, so a tab out of sight does not hold one.
      while (document.hidden) await new Promise((wake) => setTimeout(wake, 200));
      shown = await (await fetch("/", { method: "POST", body: shown })).text();
      const state = JSON.parse(shown);
      if (state.site !== site && !(await reword().catch(() => false))) break;
      banner.textContent = state.error;
      banner.hidden = !state.error;
    } catch {
      await new Promise((wake) => setTimeout(wake, 1000));
    }
  }
  sessionStorage.setItem(key, JSON.stringify({ top: scrollY, open: toggles.map((toggle) => toggle.open) }));
  location.reload();
})();
