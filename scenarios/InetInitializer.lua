-- Puts the first node in the middle of the unit square, and scatters the others.

local initializer = component()
local x = params:field("protocol", "x", "Protocol with the coordinates")
local y = params:field("protocol", "y", "Protocol with the coordinates")

function initializer.run()
  for index, node in ipairs(sim:nodes()) do
    x[node] = index == 1 and 0.5 or math.random()
    y[node] = index == 1 and 0.5 or math.random()
  end
end
