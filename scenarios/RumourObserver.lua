-- Reports how far a rumour has got, and ends the experiment when nobody spreads it any more.

local observer = component()
local knows = params:field("protocol", "knows", "The Rumour protocol")
local is_bored = params:field("protocol", "is_bored", "The Rumour protocol")
local name = params:name()

function observer.run()
  local know, spread = 0, 0
  for _, node in ipairs(sim:nodes()) do
    if knows[node] then
      know = know + 1
      spread = spread + (is_bored[node] and 0 or 1)
    end
  end
  print(("%s: in cycle %d, known to %d and spread by %d"):format(name, sim:cycle(), know, spread))
  -- Tables and plots get shares of the network, so that sizes compare.
  sim:record("knowing", know / sim:size())
  sim:record("spreading", spread / sim:size())
  if spread == 0 then
    sim:stop()
  end
end
