-- Passes a hop count on to a random process. It does next to nothing, and so measures Lua.

local relay = protocol {
  name = "relay-lua",
  about = "Passes a hop count to a random other process",
  messages = { Hop = { "count" } },
}

---@param ctx Context
---@param count integer
local function pass_on(ctx, count)
  local to = ctx:random_other()
  if to then
    ctx:send(to, "Hop", { count = count })
  end
end

---@param ctx Context
function relay.on_start(ctx)
  pass_on(ctx, 1)
end

---@param ctx Context
---@param hop { count: integer }
function relay.on_message.Hop(ctx, _, _, hop)
  pass_on(ctx, hop.count + 1)
end
