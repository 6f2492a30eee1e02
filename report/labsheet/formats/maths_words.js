// A formula's tree of MathML nodes as words to hear, and as one line of text to copy or search.

// The name of each sign's words, which come from course/words/.
const SIGNS = {
  "=": "equals", "+": "plus", "−": "minus", "×": "times", "⋅": "times", "/": "over",
  "<": "less", ">": "greater", "≤": "at-most", "≥": "at-least", "≠": "unequal", "≈": "about",
  "∣": "given", "∑": "sum", "∏": "product", "∫": "integral", "∈": "in", "±": "plus-minus",
  "∞": "infinity", "…": "dots", "⋯": "dots", "⊤": "transpose", "→": "tends", "∼": "distributed",
};
const ACCENTS = { "^": "hat", "ˆ": "hat", "¯": "bar", "―": "bar", "~": "tilde", "˜": "tilde" };

export function spoken(tree, words) {
  const say = (name, blanks) => words[`spoken-${name}`].replace(/\{(\w+)\}/g, (_, blank) => blanks[blank]);
  return speak(tree, say).replace(/\s+/g, " ").replace(/,+( ?,)*/g, ",").replace(/[ ,]+$/, "").trim();
}

function speak(node, say) {
  if (!node) return "";
  if (node.isToken) {
    const sign = node.getText();
    return Object.hasOwn(SIGNS, sign) ? say(SIGNS[sign]) : sign.replace("\u2061", "");
  }
  const parts = (node.childNodes || []).map((child) => speak(child, say));
  const [base, below, above] = parts;
  const big = ["sum", "product", "integral"].some((name) => say(name) === base?.trim());
  const lower = (x) => (x ? ` ${say(big ? "from" : "sub", { x })}` : "");
  const upper = (x) =>
    !x ? "" : big ? ` ${say("to", { x })}` : x.trim() === "2" ? ` ${say("squared")}`
    : x.trim() === say("transpose") ? ` ${x}` : ` ${say("power", { x })},`;
  switch (node.kind) {
    case "mfrac": return `${say("fraction", { x: base, y: below })},`;
    case "msqrt": return `${say("square-root", { x: base })},`;
    case "mroot": return `${say("root", { n: below, x: base })},`;
    case "msub": case "munder": return base + lower(below);
    case "msup": return base + upper(below);
    case "mover": return ACCENTS[below.trim()] ? `${base} ${say(ACCENTS[below.trim()])}` : base + upper(below);
    case "msubsup": case "munderover": return base + lower(below) + upper(above);
    case "mtable": return parts.join("; ");
    case "mphantom": return "";
    default: return parts.join(" ");
  }
}

const COMBINING = {
  "^": "\u0302", "ˆ": "\u0302", "¯": "\u0304", "―": "\u0305", "~": "\u0303", "˜": "\u0303",
  "˙": "\u0307", "¨": "\u0308", "→": "\u20d7", "ˇ": "\u030c",
};
const [PLAIN, RAISED, LOWERED] = ["0123456789+−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "₀₁₂₃₄₅₆₇₈₉₊₋"];
const [OPERATOR, BINARY, RELATION, PUNCTUATION] = [1, 2, 3, 6];  // TeX's classes of atom.

export function written(tree) {
  return write(tree).replace(/[\u2061-\u2064]/g, "").replace(/\s+/g, " ")
    .replace(/ (?=[,;)\]])|(?<=[(\[]) /g, "").trim();
}

// In brackets, unless it is one number, one name or bracketed already.
function whole(text) {
  const single = /^([\d.,]+|[\p{L}\p{M}\p{No}]+|.\p{M}*|[\p{L}\p{M}\p{No}\u2061]*\([^()]*\))$/u.test(text);
  return single ? text : `(${text})`;
}

function script(text, sign, digits) {
  if (/^[′″‴]*$/.test(text)) return text;
  if (/^[\d+−]+$/.test(text)) return [...text].map((c) => digits[PLAIN.indexOf(c)]).join("");
  return `${sign}${whole(text)} `;
}

function fraction(node, text, small) {
  const before = node.parent.childNodes[node.parent.childIndex(node) - 1];
  if (before?.isToken && before.getText() === "\u2061") return `(${text})`;  // A function's argument.
  return small ? text : ` ${text} `;
}

function write(node) {
  if (!node) return "";
  const small = node.attributes?.get("scriptlevel") > 0;
  if (node.kind === "mspace") return parseFloat(node.attributes.get("width")) > 0 ? " " : "";
  if (node.isToken) {
    const text = node.getText(), kind = node.kind === "mo" ? node.texClass : null;
    if (!small && (kind === BINARY || kind === RELATION)) return ` ${text} `;
    if (node.kind === "mi" && text.length > 2) return ` ${text}`;
    return !small && kind === PUNCTUATION && node.parent.childNodes.length > 1 ? `${text} ` : text;
  }
  const children = node.childNodes || [];
  const parts = children.map(write);
  const [base, below, above] = parts.map((part) => part.trim());
  const [lower, upper] = [(text) => script(text, "_", LOWERED), (text) => script(text, "^", RAISED)];
  const after = node.texClass === OPERATOR ? " " : "";
  switch (node.kind) {
    case "mfrac":
      if (parseFloat(node.attributes.get("linethickness")) === 0) return `${base}; ${below}`;
      return fraction(node, `${whole(base)}/${whole(below)}`, small);
    case "msqrt": return `√${whole(base)} `;
    case "mroot": return `${upper(below)}√${whole(base)} `;
    case "msub": return base + lower(below) + after;
    case "munder": return base + (/^[⏟―_]$/.test(below) ? "" : lower(below)) + after;
    case "msup": return base + upper(below) + after;
    case "mover":
      return COMBINING[below] ? whole(base) + COMBINING[below]
        : base + (below === "⏞" ? "" : upper(below)) + after;
    case "msubsup": case "munderover": return base + lower(below).trim() + upper(above) + after;
    case "mtable": return parts.join("; ");
    case "mtr": return parts.join(" ");
    case "mphantom": return "";
    default:  // A function's name is parted from its argument, but not from a bracket.
      return parts.join("").replace(/\u2061(?=[^([{])/g, " ");
  }
}
