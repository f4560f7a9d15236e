-- Prints each link as the two points of a line, for gnuplot. A script cannot write a file, so
-- what PeerSim's class puts in one goes to the log.

local observer = component()
local links = params:links("protocol", "Protocol with the links")
local x = params:field("coord_protocol", "x", "Protocol with the coordinates")
local y = params:field("coord_protocol", "y", "Protocol with the coordinates")

---@param node Node
local function print_point(node)
  print(sim:java_float(x[node]), sim:java_float(y[node]))
end

function observer.run()
  for index, node in ipairs(sim:nodes()) do
    for _, peer in ipairs(index > 1 and links:neighbours(node) or {}) do
      print_point(peer)
      print_point(node)
      print()
    end
  end
end
