-- The task is in causal-broadcast.md. Keep the name, the requests and the outputs.

local broadcast = protocol {
  name = "causal-broadcast",
  about = "Delivers each text after its causes",
  requests = { broadcast = "broadcast TEXT sends it to all" },
  outputs = { Deliver = { "text" } },
  state = {},
  messages = {},
  timers = {},
}

---@param ctx Context
---@param state table
---@param text string
function broadcast.on_request.broadcast(ctx, state, text) -- luacheck: no unused args
  -- On every process, after its causes: ctx:output("Deliver", { text = text })
end

-- To send a message, declare it above, with `messages = { Hello = { "round" } }`, and the fields of
-- the state with their first values, as in `state = { heard = 0, leader = false }`. Then:
--
--   ctx:broadcast("Hello", { round = 1 })   -- to each of ctx:others(); #ctx:pids() counts all
--
--   function broadcast.on_message.Hello(ctx, state, from, message)
--     state.heard = state.heard + 1
--     ctx:send(from, "Hello", { round = message.round + 1 })
--   end
--
-- Timers go likewise, with ctx:set_timer(500, "Retry") and broadcast.on_timer.Retry(ctx, state).
