-- Pandoc drops TeX that stands outside mathematics, words and all. Mark it, so that the build stops.
local function environment(tex)
  return (tex:match("^\\begin{(%a+)") or ""):gsub("at$", "")
end

local mathematics = pandoc.List { "align", "equation", "gather", "multline", "eqnarray", "flalign" }
local breaks = pandoc.List { "newpage", "pagebreak", "clearpage" }
local wordless = pandoc.List {
  "newcommand", "renewcommand", "DeclareMathOperator", "def", "let",
  "noindent", "vspace", "bigskip", "medskip", "smallskip",
}
local for_paper = pandoc.List { "latex", "typst", "openxml" }

local function marked(raw)
  local command, mark = raw.text:match("^\\(%a+)") or "", nil
  if (raw.format == "tex" or raw.format == "latex") and breaks:includes(command) then
    mark = pandoc.Span({}, { class = "ls-page-break" })
  elseif for_paper:includes(raw.format) then
    mark = pandoc.Code(raw.text, { class = "ls-raw-other" })
  elseif raw.format == "tex" and (command == "eqref" or command == "ref") then
    mark = pandoc.Math("InlineMath", raw.text)
  elseif raw.format == "tex" and not wordless:includes(command)
    and not mathematics:includes((environment(raw.text))) then
    mark = pandoc.Code(raw.text, { class = "ls-raw-tex" })
  end
  return mark and raw.t == "RawBlock" and pandoc.Para { mark } or mark
end

return { RawInline = marked, RawBlock = marked }
