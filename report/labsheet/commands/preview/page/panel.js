// The panel at the foot of the window: how things stand, what is wrong, and the switch of views.
const part = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

const errorList = part("pre", { id: "labsheet-error", role: "alert", hidden: true, tabIndex: 0 });
const warningList = part("pre", { id: "labsheet-warnings", hidden: true, tabIndex: 0 });
const standing = part("span", { id: "labsheet-status", role: "status" });
const lacking = part("span", { id: "labsheet-withheld" });
const counter = part("button", { id: "labsheet-count", type: "button", hidden: true });
const viewSwitch = part("button", { id: "labsheet-view", type: "button", role: "switch" }, "As students see it");
const marks = part("style");
const panel = part("aside", { id: "labsheet-preview", ariaLabel: "Preview" }, errorList, warningList,
  part("div", {}, standing, lacking, counter, viewSwitch), marks);
document.body.append(panel);
new ResizeObserver(() => { document.body.style.paddingBottom = `${panel.offsetHeight}px`; }).observe(panel);

// Warnings that the reader has put away stay away, until there are others.
const PUT_AWAY = "labsheet-preview-warnings";
const wordingOf = (warnings) => warnings.replace(/^.*?: /gm, ""); // Their lines move with each edit.
const foldWarnings = () => {
  const text = wordingOf(warningList.textContent);
  warningList.hidden = !text || sessionStorage.getItem(PUT_AWAY) === text;
  counter.setAttribute("aria-expanded", !warningList.hidden);
};
counter.addEventListener("click", () => {
  sessionStorage.setItem(PUT_AWAY, warningList.hidden ? "" : wordingOf(warningList.textContent));
  foldWarnings();
});

const write = (element, text) => { if (element.textContent !== text) element.textContent = text; };

const showState = ({ view, busy, doing, errors, warnings, withheld }) => {
  const state = busy || doing.length ? "busy" : errors.length ? "error" : "current";
  const words = { busy: `${doing.at(-1) ?? "Updating"}…`, error: "Not up to date", current: "Up to date" };
  Object.assign(panel.dataset, { state, outdated: busy });
  write(standing, words[state]);
  write(errorList, errors.join("\n\n"));
  errorList.hidden = !errors.length;
  write(warningList, warnings.join("\n\n"));
  write(counter, warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`);
  counter.hidden = !warnings.length;
  foldWarnings();
  viewSwitch.setAttribute("aria-checked", view === "student");
  const marked = view === "lecturer" && withheld;
  write(lacking, marked ? `For students: ${withheld.summary}` : "");
  const parts = marked && withheld.parts.length && `main :is(${withheld.parts.join()}):not(.ls-solution *)`;
  write(marks, parts ? `${parts} { position: relative; margin-top: 1.6rem; outline: 2px dashed #b26a00; outline-offset: 4px; }
    ${parts}::after { content: "Withheld from students"; position: absolute; right: -6px; bottom: calc(100% + 4px);
      padding: 0 .5em; border-radius: 3px 3px 0 0; background: #8f5500; color: #fff; font: 600 11px/16px system-ui, sans-serif; }
    ${parts}.ls-check:has(fieldset)::after { content: "Answer withheld from students"; }` : "");
};

const showStopped = () => {
  panel.dataset.state = "stopped";
  write(standing, "The preview has stopped, so this page no longer follows your edits. Run labsheet preview again.");
};
