-- Grows a tree, after Fabrikant, Koutsoupias and Papadimitriou, "Heuristically optimized
-- trade-offs" (2002). Each node links to the earlier one that is both near it and near the root.

local wiring = component()
local links = params:links("protocol", "Protocol to wire")
local x = params:field("coord_protocol", "x", "Protocol with the coordinates")
local y = params:field("coord_protocol", "y", "Protocol with the coordinates")
local alpha = params:float("alpha", 0.5, "Weight of the distance, against the hops to the root")
local undirected = params:flag("undir", "Add each link in both directions")

-- By index: the search reads these so often that plain lists pay.
---@type number[], number[], integer[]
local xs, ys, hops = {}, {}, {}

---@param index integer
---@return integer
local function best_parent(index)
  local best, lowest = 1, math.huge
  for other = 1, index - 1 do
    local dx, dy = xs[index] - xs[other], ys[index] - ys[other]
    local cost = hops[other] + alpha * math.sqrt(dx * dx + dy * dy)
    if cost < lowest then
      best, lowest = other, cost
    end
  end
  return best
end

function wiring.run()
  local nodes = sim:nodes()
  for index, node in ipairs(nodes) do
    xs[index], ys[index], hops[index] = x[node], y[node], 0
    assert(xs[index] ~= -1 and ys[index] ~= -1, "a node has no coordinates; run InetInitializer first")
    if index > 1 then
      local parent = best_parent(index)
      hops[index] = hops[parent] + 1
      if undirected then
        links:link(nodes[parent], node)
      end
      links:link(node, nodes[parent])
    end
  end
end
