// `deno run maths.js MATHJAX` reads a page's formulas as JSON, and writes each in all its forms.
import { spoken, written } from "./maths_words.js";

globalThis.global = globalThis;
globalThis.MathJax = { _: {}, loader: { preLoad() {} }, config: {} };
for (const part of ["core", "adaptors/liteDOM", "input/tex-full", "output/svg", "output/svg/fonts/tex"]) {
  (0, eval)(Deno.readTextFileSync(`${Deno.args[0]}/${part}.js`));
  // Stands in for MathJax's loader, which is for browsers and which we have no use for.
  Object.assign(MathJax._.components, { package: {}, loader: {} });
}
const { definitions, formulas, vocabulary } = await new Response(Deno.stdin.readable).json();

const [LINE, WIDEST] = [34, 48];  // In em. A formula that is a little too wide is set smaller.
const M = MathJax._;
const adaptor = M.adaptors.liteAdaptor.liteAdaptor();
M.handlers.html_ts.RegisterHTMLHandler(adaptor);
const tex = new M.input.tex_ts.TeX({
  packages: [
    "base", "ams", "amscd", "bbox", "boldsymbol", "braket", "cancel", "cases", "centernot", "color",
    "colortbl", "configmacros", "empheq", "enclose", "extpfeil", "gensymb", "html", "mathtools",
    "mhchem", "newcommand", "textcomp", "textmacros", "unicode", "upgreek", "verb",
    // It changes the meaning of \div and others, and so must be asked for.
    ...(definitions.some((source) => source.includes("\\require{physics}")) ? ["physics"] : []),
  ],
  macros: {
    bm: ["\\boldsymbol{#1}", 1], mathbbm: ["\\mathbb{#1}", 1], mathds: ["\\mathbb{#1}", 1],
    ensuremath: ["#1", 1], emph: ["\\textit{#1}", 1], require: ["", 1],
  },
  // MathJax's own pattern would cut 0{,}4362 after three decimals, as if they were thousands.
  digits: /^(?:\d+(?:\.\d{3}(?=\.\d|\{,\}))*(?:\{,\}\d+)*(?:\.\d*)?|\.\d+)/,
  formatError(_, fault) { throw new Error(fault.message); },
});
const font = new M.output.svg.fonts.tex_ts.TeXFont();
const output = new M.output.svg_ts.SVG({ fontCache: "none", font });
const page = M.mathjax.mathjax.document("", { InputJax: tex, OutputJax: output });
const serialiser = new M.core.MmlTree.SerializedMmlVisitor.SerializedMmlVisitor();

// MathJax would set tags at the edge of a page that it cannot see. We take them out, to set them.
let tree, tags, mathml, words, lines = 1;
tex.postFilters.add(({ data }) => {
  [tree, tags] = [data.root, []];
  for (const labelled of tree.findNodes("mlabeledtr")) {
    const [label, ...cells] = labelled.childNodes;
    const row = tree.factory.create("mtr", { class: "tagged" }, cells);
    labelled.parent.replaceChild(row, labelled);
    tags.push(written(label));
  }
  words = { speech: spoken(tree, vocabulary), text: written(tree) };
  if (lines > 1) breakLines();
  mathml = serialiser.visitTree(tree).replace(/\n\s*/g, "");
  tree.findNodes("mtext").forEach(composeAccents);
  for (const table of tree.findNodes("mtable")) table.attributes.set("width", "auto");
  tree.setInheritedAttributes({}, tree.attributes.get("display") === "block", 0, false);
}, 100);

// TeX's fonts have no é, but they have an e and an accent.
function composeAccents(words) {
  for (const text of words.childNodes) {
    text.setText(text.getText().replace(/[à-ž]/g, (letter) => {
      const parts = letter.normalize("NFD");
      return /^[a-z][\u0300-\u030c]$/.test(parts) ? parts.replace("i", "ı") : letter;
    }));
  }
}

// MathJax breaks no lines. This cuts a formula of one row before its signs, into `lines` parts.
function breakLines() {
  const make = (kind, children, attributes = {}) => tree.factory.create(kind, attributes, children);
  let row = tree.childNodes[0];
  const [table] = row.childNodes;  // A tag has put it into a table.
  if (table?.kind === "mtable" && tags.length && table.childNodes.length === 1) {
    row = table.childNodes[0].childNodes[0].childNodes[0];
  }
  const sizes = row.childNodes.map((node) => written(node).length + 1);
  const share = sizes.reduce((sum, size) => sum + size, 0) / lines, rows = [[]];
  let filled = 0;
  row.childNodes.forEach((node, place) => {
    const isSign = node.kind === "mo" && /^[=+−<>≤≥≈∝×]$/.test(node.getText());
    if (isSign && filled >= share * rows.length) rows.push([make("mspace", [], { width: "2em" }), make("mi", [])]);
    rows.at(-1).push(node);
    filled += sizes[place];
  });
  const cells = rows.map((nodes) => make("mtr", [make("mtd", nodes)]));
  row.setChildren([make("mtable", cells, { columnalign: "left", displaystyle: true, rowspacing: "3pt" })]);
}

// How far below the formula's baseline a row's is, in thousandths of an em.
function baseline(row) {
  let rise = 0;
  for (let node = row; adaptor.kind(node) !== "svg"; node = adaptor.parent(node)) {
    rise += Number(/translate\([^,]+,([^)]+)\)/.exec(adaptor.getAttribute(node, "transform"))?.[1] ?? 0);
  }
  return -rise;
}

// Says on each shape what MathJax leaves to its style sheet, and to the shapes above it.
function restyle(node, colour, rows) {
  if (adaptor.kind(node).startsWith("#")) return;
  const has = (name) => adaptor.hasAttribute(node, name), get = (name) => adaptor.getAttribute(node, name);
  const set = (name, value) => adaptor.setAttribute(node, name, value);
  if (/tagged/.test(get("class"))) rows.push(baseline(node));
  colour = get("stroke") ?? colour;
  const ruled = has("data-line") || has("data-frame");
  const width = Number(get("stroke-width") ?? (ruled ? 50 : 0));
  // In a PDF a stroke of no width is a hairline, which would embolden every letter.
  for (const { name } of adaptor.allAttributes(node)) {
    if (/^(data-|stroke$|stroke-width|id$|href$)/.test(name)) adaptor.removeAttribute(node, name);
  }
  if (width) [["stroke", colour], ["stroke-width", width], ["fill", "none"]].forEach((a) => set(...a));
  if (/mjx-(dashed|dotted)/.test(get("class"))) set("stroke-dasharray", 140);
  if (adaptor.kind(node) === "text") set("font-family", "Labsheet Serif, Labsheet Signs, serif");
  for (const child of adaptor.childNodes(node)) restyle(child, colour, rows);
}

// In Jupyter, \text{my_name} and \text{50% of #} need no backslashes.
function lenient(source) {
  const escaped = (words) => words.replace(/\\.|\$[^$]*\$|#\d|([_#&%])/g, (found, sign) => (sign ? `\\${sign}` : found));
  return source.replace(/\\(?:text\w*|mbox)\s*\{[^{}]*\}/g, escaped);
}

function convert(source, display, parts = 1) {
  tex.reset();
  lines = parts;
  const svg = adaptor.firstChild(page.convert(lenient(source), { display }));
  const width = adaptor.getAttribute(svg, "viewBox").split(" ")[2] / 1000;
  return display && parts === 1 && width > WIDEST ? convert(source, true, Math.ceil(width / LINE)) : svg;
}

function typeset([source, display]) {
  try {
    let svg = convert(source, display);
    const breaks = (node) => node.attributes?.get("linebreak") === "newline";
    if (display && tree.findNodes("mspace").some(breaks)) {  // MathJax would run the lines together.
      svg = convert(`\\displaylines{${source}\n}`, display);
    }
    if (mathml.includes("MathJax_ref") && mathml.includes("???")) throw new Error("it refers to no \\label");
    const box = adaptor.getAttribute(svg, "viewBox"), rows = [];
    const [, top, width, height] = box.split(" ").map((value) => value / 1000);
    for (const child of adaptor.childNodes(svg)) restyle(child, "currentColor", rows);
    return {
      svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}">${adaptor.innerHTML(svg)}</svg>`,
      ...words, mathml,
      tags: tags.map((tag, row) => [tag, rows[row] / 1000 - top]),
      width, height, depth: top + height,
    };
  } catch (fault) {
    return { error: fault.message };
  }
}

for (const source of definitions) typeset([source, true]);
console.log(JSON.stringify(formulas.map(typeset)));
