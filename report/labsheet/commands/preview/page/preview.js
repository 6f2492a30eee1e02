// Added to every page of the preview, after the other files here, whose names it shares.
const { name, roots, state: first } = JSON.parse(document.currentScript.dataset.preview);
const NOTED = `labsheet-preview:${name}`;
const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

// Folds that this page lacks are remembered too, for a return to the view that has them.
const leaveFor = (view) => {
  sessionStorage.setItem(`${NOTED}:${first.view}`, JSON.stringify(noteFolds()));
  sessionStorage.setItem(NOTED, JSON.stringify({ place: notePlace(), folds: noteFolds() }));
  history.scrollRestoration = "manual";
  history.replaceState(null, "", location.pathname); // Or the page would go back to its anchor.
  if (view === first.view) location.reload(); else location.assign(roots[view] + name);
};

const noted = JSON.parse(sessionStorage.getItem(NOTED));
sessionStorage.removeItem(NOTED);
showState(first);
if (noted) {
  const own = JSON.parse(sessionStorage.getItem(`${NOTED}:${first.view}`));
  if (own) restoreFolds(own);
  restoreFolds(noted.folds);
  let moved = false;
  const settle = () => moved || returnTo(noted.place);
  for (const kind of ["wheel", "keydown", "pointerdown"]) addEventListener(kind, () => { moved = true; });
  settle();
  addEventListener("DOMContentLoaded", settle);
  addEventListener("load", () => document.fonts.ready.then(() => {
    settle();
    history.scrollRestoration = "auto";
  }));
}

viewSwitch.addEventListener("click", () => leaveFor(first.view === "student" ? "lecturer" : "student"));

// A browser would save the page that says why there is no download, and show nothing.
addEventListener("click", ({ target }) => target.closest?.(".ls-downloads a")?.removeAttribute("download"));

(async () => {
  const served = async () => {
    const html = await (await fetch(location.pathname)).text();
    const script = new DOMParser().parseFromString(html.match(/<script data-preview="[^"]*">/)[0], "text/html");
    return { html, ...JSON.parse(script.querySelector("script").dataset.preview).state };
  };
  let shown = await served().catch(() => null);
  if (shown?.page !== first.page || shown.assets !== first.assets) shown = { ...first, html: "" };
  for (let stamp = "", failures = 0; ;) {
    try {
      // A browser allows a site only six connections, so a tab out of sight does not hold one.
      while (document.hidden) await pause(100);
      const state = await (await fetch(location.pathname, { method: "POST", body: stamp })).json();
      // A preview that has just started again has no page yet, and the old one is better than none.
      if (state.page !== "unbuilt" && (state.page !== shown.page || state.assets !== shown.assets)) {
        const next = await served();
        if (next.assets !== shown.assets || !patch(shown.html, next.html)) break;
        shown = next;
      }
      showState(state);
      [stamp, failures] = [state.stamp, 0];
    } catch {
      // Following a link to a download ends a request too.
      if (++failures > 2) showStopped();
      stamp = "";
      await pause(failures > 2 ? 1000 : 200);
    }
  }
  leaveFor(first.view);
})();
