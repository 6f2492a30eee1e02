// Self-checks: reading an answer, marking it, and remembering it in this browser.
{
  const DECIMAL_POINT = document.getElementById("ls-words").dataset.decimal === ".";
  const DOTS_GROUP = document.getElementById("ls-words").dataset.group === ".";

  // Every number that the text could mean, each with the size of its last digit. A point, as
  // Python prints it, and a comma may both be decimal; they group digits only in a language
  // that does so, or where nothing else can be meant.
  const decimals = (text) => {
    const forms = [text, text.replace(",", ".")];
    const commas = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text);
    const dots = /^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/.test(text);
    const several = /[.,].*[.,]/.test(text);
    if (commas && (DECIMAL_POINT || several)) forms.push(text.replaceAll(",", ""));
    if (dots && (DOTS_GROUP || several)) forms.push(text.replaceAll(".", "").replace(",", "."));
    return forms.flatMap((form) => {
      const found = /^[-+]?(?=\.?\d)\d*\.?(\d*)(?:e([-+]?\d+))?$/i.exec(form);
      return found ? [{ value: Number(form), unit: 10 ** ((found[2] ?? 0) - found[1].length) }] : [];
    });
  };
  const readings = (typed) => {
    const raised = typed.replace(/(?<=10)[⁻⁰¹²³⁴-⁹]+/, (power) => `^${power}`).normalize("NFKC");
    const text = raised.replace(/[\s'’]/g, "").replace(/[−–]/g, "-").replace(/[×x*·]10(\^|\*\*)/, "e");
    const scale = text.endsWith("%") ? 0.01 : 1;
    const [above, below, ...more] = text.replace(/%$/, "").split(/[/⁄]/).map(decimals);
    const numbers = more.length ? [] : !below ? above
      : above.flatMap((a) => below.map((b) => ({ value: a.value / b.value, unit: 0 })));
    return numbers.map(({ value, unit }) => ({ value: value * scale, unit: unit * scale }))
      .filter(({ value }) => Number.isFinite(value));
  };

  const verdictOn = (typed, answer, tolerance) => {
    if (typeof answer === "string") return !typed ? "choose" : typed === answer ? "right" : "wrong";
    const numbers = readings(typed);
    const slack = 1e-12 * Math.abs(answer);
    const within = (value, distance) => Math.abs(value - answer) <= distance + slack;
    // Rounded too far, cut short, or just outside.
    const near = ({ value, unit }) => within(value, 3 * tolerance)
      || (value && within(value, Math.abs(value) >= 10 * unit ? unit : unit / 2));
    if (!numbers.length) return "type";
    if (numbers.some(({ value }) => within(value, tolerance))) return "right";
    return tolerance && numbers.some(near) ? "near" : "wrong";
  };

  // Storage is refused in some private windows; progress is then simply not remembered.
  // It is read afresh each time, since another tab may have added to it.
  const key = `labsheet:${location.pathname}`;
  const saved = () => {
    try { return JSON.parse(localStorage.getItem(key)) || {}; } catch { return {}; }
  };
  const remember = (name, value) => {
    try { localStorage.setItem(key, JSON.stringify({ ...saved(), [name]: value })); } catch {}
  };

  const checks = all("form.ls-check");
  const tally = () => {
    const right = checks.filter((form) => form.dataset.state === "right").length;
    document.querySelector(".ls-progress").textContent = say("check-tally", { right, count: checks.length });
  };
  const SIGNS = { right: "✓ ", near: "≈ ", wrong: "✗ " };
  for (const form of checks) {
    const name = form.dataset.check;
    const field = form.elements[name];
    const show = (verdict) => {
      form.dataset.state = verdict in SIGNS ? verdict : "";
      form.querySelector(".ls-verdict").textContent = verdict && (SIGNS[verdict] ?? "") + say(`check-${verdict}`);
      tally();
    };
    const mark = () => show(verdictOn(field.value, JSON.parse(form.dataset.answer), Number(form.dataset.tolerance)));
    // The answer is kept and marked again, so an old tick cannot outlive a change of the data.
    let known = "";
    const recall = () => {
      const value = saved()[name];
      if (typeof value === "string" && value !== known) { field.value = known = value; mark(); }
    };
    form.hidden = false;
    form.addEventListener("input", () => show(""));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      remember(name, known = field.value);
      mark();
    });
    addEventListener("storage", recall);
    recall();
  }
  if (checks.length) tally();
}
