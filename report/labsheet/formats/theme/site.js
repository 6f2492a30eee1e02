// Copy buttons, the show-all switch and self-checks. The page reads without any of them.
(() => {
  "use strict";
  const all = (selector) => [...document.querySelectorAll(selector)];

  // Storage is refused in some private windows; progress is then simply not remembered.
  const key = `labsheet:${location.pathname}`;
  let saved = {};
  try { saved = JSON.parse(localStorage.getItem(key)) || {}; } catch {}
  const remember = (name, value) => {
    saved[name] = value;
    try { localStorage.setItem(key, JSON.stringify(saved)); } catch {}
  };

  for (const block of all("main .ls-code, main div.ls-listing")) {
    const button = Object.assign(document.createElement("button"), {
      type: "button", className: "ls-copy", textContent: "Copy",
    });
    button.addEventListener("click", async () => {
      const code = block.querySelector("code");
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
      } catch { // Browsers keep the clipboard from a site served without https.
        getSelection().selectAllChildren(code);
        button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
      }
      setTimeout(() => { button.textContent = "Copy"; }, 1500);
    });
    block.append(button);
  }

  for (const header of all(".ls-fold")) {
    header.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") { event.preventDefault(); header.click(); }
    });
  }

  const solutions = all("details.ls-solution");
  const showAll = document.querySelector(".ls-show-all");
  if (showAll) {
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

  // Every number that the text could mean: 1,089 is a count in London and a decimal in Paris.
  const readings = (typed) => {
    let text = typed.replace(/[\s']/g, "").replace(/[−–]/g, "-");
    const scale = text.endsWith("%") ? 0.01 : 1;
    text = text.replace(/%$/, "");
    const forms = [text, text.replace(",", ".")];
    if (/^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text)) forms.push(text.replaceAll(",", ""));
    if (/^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/.test(text)) forms.push(text.replaceAll(".", "").replace(",", "."));
    const fraction = /^([-+]?\d+)\/(\d+)$/.exec(text);
    const numbers = fraction ? [fraction[1] / fraction[2]]
      : forms.filter((form) => /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(form)).map(Number);
    return numbers.map((number) => number * scale);
  };

  const checks = all("form.ls-check");
  const tally = () => {
    const right = checks.filter((form) => form.dataset.state === "right").length;
    document.querySelector(".ls-progress").textContent = `${right} of ${checks.length} self-checks right`;
  };
  for (const form of checks) {
    const field = form.elements[form.dataset.check];
    const answer = JSON.parse(form.dataset.answer);
    const tolerance = Number(form.dataset.tolerance) + 1e-12 * Math.abs(answer);
    const mark = () => {
      const choice = typeof answer === "string";
      const numbers = choice ? [] : readings(field.value);
      const right = choice ? field.value === answer
        : numbers.some((number) => Math.abs(number - answer) <= tolerance);
      const answered = choice ? field.value : numbers.length;
      form.dataset.state = right ? "right" : answered ? "wrong" : "";
      form.querySelector(".ls-verdict").textContent = right ? "✓ Correct"
        : answered ? "✗ Not yet. Try again."
        : choice ? "Choose one first." : "Type a number, such as 0.25 or 25%.";
    };
    form.hidden = false;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      remember(form.dataset.check, field.value);
      mark();
      tally();
    });
    // The answer is kept and marked again, so an old tick cannot outlive a change of the data.
    if (saved[form.dataset.check]) { field.value = saved[form.dataset.check]; mark(); }
  }
  if (checks.length) tally();
})();
