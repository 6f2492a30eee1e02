-- Joins each run of plain words into one node. The HTML is the same, and Quarto, which walks every
-- node dozens of times, takes a quarter less time.
local function join(paragraph)
  local joined, run = pandoc.List(), {}
  local function finish()
    -- A citation may take away the space before it, and must find it.
    local spaced = run[#run] == " " and table.remove(run)
    if #run > 0 then joined:insert(pandoc.Str(table.concat(run))) end
    if spaced then joined:insert(pandoc.Space()) end
    run = {}
  end
  for _, node in ipairs(paragraph.content) do
    local kind = node.t
    if kind == "Str" then
      if node.text:find("{", 1, true) then return nil end -- Quarto reads {#eq-…} word by word.
      run[#run + 1] = node.text
    elseif (kind == "Space" or kind == "SoftBreak") and #run > 0 then
      run[#run + 1] = " "
    else
      finish()
      joined:insert(node)
    end
  end
  finish()
  return pandoc.Para(joined)
end

return { Para = join }
