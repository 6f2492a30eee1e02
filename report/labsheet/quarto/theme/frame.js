// What the site's script needs of Quarto's frame and widgets. It follows formats/theme/site.js.
{
  // Whatever is scrolled to stops below the bar that stays at the top, however tall that is.
  const bars = all("#quarto-header .navbar, .quarto-secondary-nav");
  const measure = () => {
    const stuck = bars.filter((bar) => getComputedStyle(bar).position === "sticky");
    const height = Math.max(0, ...stuck.map((bar) => bar.offsetHeight));
    document.documentElement.style.setProperty("--header", `${height}px`);
  };
  // In the next frame: this resizes the sidebar, which Quarto watches.
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));
  for (const bar of bars) observer.observe(bar);
  measure();

  document.addEventListener("ls-reveal", ({ target }) => {
    for (let above = target; above; above = above.parentElement) {
      const name = CSS.escape(above.id);
      if (above.matches(".tab-pane:not(.active)")) {
        const tab = document.querySelector(`[data-bs-toggle=tab][aria-controls="${name}"]`);
        if (tab) bootstrap.Tab.getOrCreateInstance(tab).show();
      } else if (above.matches(".callout-collapse:not(.show)")) {
        above.classList.add("show"); // At once: Bootstrap's own way takes time to unfold.
        above.previousElementSibling.classList.remove("collapsed");
        above.previousElementSibling.setAttribute("aria-expanded", "true");
      }
    }
  });

  // A pop-up is a copy, in which no control would work and no id would be the only one.
  const disarm = ({ popper }) => {
    const content = popper.querySelector(".tippy-content");
    for (const control of all("form, details, button", content)) control.remove();
    for (const link of all(".ls-enlarge", content)) link.replaceWith(...link.childNodes);
    for (const part of all("[id]:not(svg *), [tabindex]", content)) {
      part.removeAttribute("id");
      part.removeAttribute("tabindex");
    }
  };
  window.tippy?.setDefaultProps({ onShow: disarm, onAfterUpdate: disarm });

  addEventListener("load", () => {
    for (const link of all(".anchorjs-link")) link.setAttribute("aria-label", say("page-anchor"));
  });
}
