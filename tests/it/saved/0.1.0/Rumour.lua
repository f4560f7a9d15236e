-- Rumour mongering, after Demers and others, "Epidemic algorithms for replicated database
-- maintenance" (1987). A node that spreads the rumour tells a random neighbour in each turn. If
-- that one knows it already, the teller loses interest with a chance of 1/k.

local rumour = component()
local links = params:links("linkable", "Protocol that gives the neighbours")
local k = params:float("k", 2, "A wasted call ends the spreading with a chance of 1/k")

local knows = params:own_field("knows", false)
local is_bored = params:own_field("is_bored", false)

---@param node Node
function rumour.step(node)
  if not knows[node] or is_bored[node] then
    return
  end
  local peer = links:random_neighbour(node)
  if peer and sim:is_up(peer) then
    if knows[peer] and math.random() * k < 1 then
      is_bored[node] = true
    end
    knows[peer] = true
  end
end
