-- Quarto only makes our HTML, so it must not settle what depends on the format. Such content is
-- kept for conditions.py, with a probe that Quarto removes unless the other conditions hold.
local function kept(element)
  local shows, options = element.classes:includes("content-visible"), element.attributes
  local when, unless = options["when-format"], options["unless-format"]
  if not (shows or element.classes:includes("content-hidden")) or not (when or unless) then
    return nil
  end
  local others = {}
  for _, name in ipairs { "when-meta", "unless-meta", "when-profile", "unless-profile" } do
    others[name], options[name] = options[name], nil
  end
  options["when-format"], options["unless-format"] = nil, nil
  options["data-when"], options["data-unless"] = when, unless
  element.classes = element.classes:filter(function(name) return not name:find("^content%-") end)
  element.classes:extend { "ls-conditional", shows and "ls-shows" or "ls-hides" }

  local holds = pandoc.Span({}, { class = "ls-holds" })
  local probe = pandoc.Attr("", { "content-visible" }, others)
  if element.t == "Span" then
    element.content:insert(pandoc.Span({ holds }, probe))
  else
    element.content:insert(pandoc.Div({ pandoc.Plain { holds } }, probe))
    -- Pandoc would make one section of a division that opens with a heading, and the heading.
    element.content:insert(1, pandoc.Div({}, { class = "ls-spacer" }))
  end
  return element
end

return { Div = kept, Span = kept }
