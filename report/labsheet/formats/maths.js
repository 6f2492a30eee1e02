// Runs after MathJax's components are loaded. `typeset` gives a formula as a picture and in words.
const M = MathJax._;
const adaptor = M.adaptors.liteAdaptor.liteAdaptor();
M.handlers.html_ts.RegisterHTMLHandler(adaptor);

const tex = new M.input.tex_ts.TeX({
  packages: [
    "base", "ams", "newcommand", "configmacros", "boldsymbol", "mathtools", "textmacros",
    "color", "cancel", "upgreek", "cases", "empheq",
  ],
  macros: { bm: ["\\boldsymbol{#1}", 1] },
  formatError(_, fault) { throw new Error(fault.message); },
});
let tree;
tex.postFilters.add(({ data }) => { tree = data.root; });
const font = new M.output.svg.fonts.tex_ts.TeXFont();
const output = new M.output.svg_ts.SVG({ fontCache: "none", font });
const page = M.mathjax.mathjax.document("", { InputJax: tex, OutputJax: output });

const SIGNS = {
  "=": "equals", "+": "plus", "−": "minus", "×": "times", "⋅": "times", "/": "over",
  "<": "is less than", ">": "is greater than", "≤": "is at most", "≥": "is at least",
  "≠": "is not equal to", "≈": "is about", "∣": "given", "∑": "sum", "∏": "product",
  "∫": "integral", "∈": "in", "±": "plus or minus", "∞": "infinity", "…": "and so on",
  "⋯": "and so on", "⊤": "transpose", "→": "goes to", "∼": "is distributed as", "\u2061": "",
};
const ACCENTS = { "^": "hat", "ˆ": "hat", "¯": "bar", "―": "bar", "~": "tilde", "˜": "tilde" };

function speak(node) {
  if (!node) return "";
  if (node.isToken) return SIGNS[node.getText()] ?? node.getText();
  const parts = (node.childNodes || []).map(speak);
  const [base, below, above] = parts;
  const big = /^(sum|product|integral)$/.test(base?.trim());
  const lower = (text) => (text ? ` ${big ? "from" : "sub"} ${text}` : "");
  const upper = (text) =>
    !text ? "" : big ? ` to ${text} of` : text.trim() === "2" ? " squared"
    : text.trim() === "transpose" ? " transpose" : ` to the power ${text},`;
  switch (node.kind) {
    case "mfrac": return `the fraction ${base} over ${below},`;
    case "msqrt": return `the square root of ${base},`;
    case "mroot": return `root ${below} of ${base},`;
    case "msub": case "munder": return base + lower(below);
    case "msup": return base + upper(below);
    case "mover": return ACCENTS[below.trim()] ? `${base} ${ACCENTS[below.trim()]}` : base + upper(below);
    case "msubsup": case "munderover": return base + lower(below) + upper(above);
    case "mtable": return parts.join("; ");
    case "mphantom": return "";
    default: return parts.join(" ");
  }
}

function typeset(source, display) {
  try {
    const svg = adaptor.firstChild(page.convert(source, { display }));
    const box = adaptor.getAttribute(svg, "viewBox");
    if (!box) throw new Error("number a formula with {#eq-name} after its closing $$");
    const [, top, width, height] = box.split(" ").map((value) => value / 1000);
    const drawing = adaptor.innerHTML(svg)
      // In a PDF a stroke of no width is a hairline, which would embolden every letter.
      .replace(/ stroke="[^"]*"| stroke-width="0"/g, "")
      .replace(/<(line|rect data-frame="true")/g, '<$1 stroke="currentColor" stroke-width="50" fill="none"')
      .replace(/ data-[\w-]+="[^"]*"/g, "");
    return JSON.stringify({
      svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}">${drawing}</svg>`,
      speech: speak(tree).replace(/\s+/g, " ").replace(/,+( ?,)*/g, ",").replace(/[ ,]+$/, "").trim(),
      width, height, depth: top + height,
    });
  } catch (fault) {
    return JSON.stringify({ error: fault.message });
  }
}
