// Added to every page of the preview: reloads at the same place, and shows the build's errors.
(async () => {
  const site = Number(document.currentScript.dataset.site);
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

  let shown = JSON.stringify({ site, error: "" });
  for (;;) {
    try {
      // A browser allows a site only six connections, so a tab out of sight does not hold one.
      while (document.hidden) await new Promise((wake) => setTimeout(wake, 200));
      shown = await (await fetch("/", { method: "POST", body: shown })).text();
      const state = JSON.parse(shown);
      if (state.site !== site) break;
      banner.textContent = state.error;
      banner.hidden = !state.error;
    } catch {
      await new Promise((wake) => setTimeout(wake, 1000));
    }
  }
  sessionStorage.setItem(key, JSON.stringify({ top: scrollY, open: toggles.map((toggle) => toggle.open) }));
  location.reload();
})();
