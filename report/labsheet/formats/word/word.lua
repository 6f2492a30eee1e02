-- What HTML cannot say to Pandoc: formulas, notes, page breaks, the title, and styles within styles.
local function styled(name, blocks)
  return pandoc.Div(blocks, { ["custom-style"] = name })
end

-- A Plain would get Pandoc's own style, whatever it stands in.
local loosened = { Plain = function(plain) return pandoc.Para(plain.content) end }
local page_break = '<w:r><w:br w:type="page"/></w:r>'
-- Two tables or boxes in a row would become one.
local gap = pandoc.RawBlock("openxml", '<w:p><w:pPr><w:spacing w:after="0" w:line="120" w:lineRule="exact"/></w:pPr></w:p>')
local title

local function is_space(part)
  return part.t == "SoftBreak" or part.t == "Space"
end

local function is_display(part)
  return part.t == "RawInline" and part.text:find("^<m:oMathPara>")
end

-- A picture that stands alone is a figure, and a displayed formula needs a paragraph of its own.
local function parted(block)
  local shown = block.content:filter(function(part) return not is_space(part) end)
  if #shown == 1 and shown[1].t == "Image" then return styled("Figure", { pandoc.Para(shown) }) end
  local content = block.content:walk { Span = function(span)
    if span.content:find_if(is_display) then return { pandoc.Span({}, span.attr), table.unpack(span.content) } end
  end }
  if not content:find_if(is_display) then return nil end
  local blocks, run = pandoc.List(), pandoc.List()
  local function finish()
    if run:find_if(function(part) return not is_space(part) and (part.t ~= "Span" or #part.content > 0) end) then
      blocks:insert(pandoc.Para(run))
      run = pandoc.List()
    end
  end
  for _, part in ipairs(content) do
    if is_display(part) then finish() end
    if #run > 0 or not is_space(part) then run:insert(part) end
    if is_display(part) then finish() end
  end
  finish()
  return blocks
end

return {
  Para = parted,
  Plain = parted,

  Span = function(span)
    if span.classes:includes("ls-omml") then return pandoc.RawInline("openxml", span.attributes.xml) end
    if span.classes:includes("ls-footnote") then return pandoc.Note { pandoc.Para(span.content) } end
    if span.classes:includes("ls-page-break") then return pandoc.RawInline("openxml", page_break) end
  end,

  CodeBlock = function(block)
    if not block.classes:includes("ls-printed") then return nil end
    local lines = pandoc.List()
    for line in (block.text .. "\n"):gmatch("(.-)\n") do lines:insert { pandoc.Str(line) } end
    return styled("Output", { pandoc.LineBlock(lines) })
  end,

  Table = function(grid)
    local cells = { Plain = function(plain) return styled("Table Text", { pandoc.Para(plain.content) }) end }
    local caption = grid.caption.long
    grid.caption = { long = {} }
    grid = grid:walk(cells)
    grid.caption = { long = caption }
    return { grid, gap }
  end,

  Div = function(div)
    if div.classes:includes("ls-word-title") then
      title = div.content[1] and div.content[1].content
      return {}
    elseif div.classes:includes("ls-page-break") then
      return pandoc.Para { pandoc.RawInline("openxml", page_break) }
    end
    return { div:walk(loosened), div.classes:includes("ls-box") and gap or nil }
  end,

  Pandoc = function(document)
    document.meta.title = title
    return document
  end,
}
