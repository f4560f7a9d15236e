-- Reports how far a rumour has got, and ends the experiment when nobody spreads it any more.

local observer = component()
local knows = params:field("protocol", "knows", "The Rumour protocol")
local is_bored = params:field("protocol", "is_bored", "The Rumour protocol")
local name = params:name()

function observer.run()
  local knowing, spreading = 0, 0
  for _, node in ipairs(sim:nodes()) do
    if knows[node] then
      knowing = knowing + 1
      spreading = spreading + (is_bored[node] and 0 or 1)
    end
  end
  print(("%s: %d knowing %d spreading %d"):format(name, sim:cycle(), knowing, spreading))
  -- The log counts nodes. Tables and plots get shares of the network, so that sizes compare.
  sim:record("knowing", knowing / sim:size())
  sim:record("spreading", spreading / sim:size())
  if spreading == 0 then
    sim:stop()
  end
end
