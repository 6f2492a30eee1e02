-- Pandoc drops TeX that stands outside mathematics, words and all. Mark it, so that the build stops.
local function environment(tex)
  return (tex:match("^\\begin{(%a+)") or ""):gsub("at$", "")
end

local mathematics = pandoc.List { "align", "equation", "gather", "multline", "eqnarray", "flalign" }
local wordless = pandoc.List {
  "newcommand", "renewcommand", "DeclareMathOperator", "def", "let",
  "newpage", "pagebreak", "clearpage", "noindent", "vspace", "bigskip", "medskip", "smallskip",
}

local function marked(raw)
  local lost = raw.format == "tex"
    and not wordless:includes(raw.text:match("^\\(%a+)") or "")
    and not mathematics:includes((environment(raw.text)))
  if lost then
    local mark = pandoc.Code(raw.text, { class = "ls-raw-tex" })
    return raw.t == "RawBlock" and pandoc.Para { mark } or mark
  end
end

return { RawInline = marked, RawBlock = marked }
