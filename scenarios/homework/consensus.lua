-- The task is in consensus.md. Keep the name, the requests and the outputs.

local consensus = protocol {
  name = "consensus",
  about = "Has all processes decide on one proposed value",
  requests = { propose = "propose VALUE offers it" },
  outputs = { Decided = { "value" } },
  state = {},
  messages = {},
  timers = {},
}

---@param ctx Context
---@param state table
---@param value string
function consensus.on_request.propose(ctx, state, value) -- luacheck: no unused args
  -- On every process, once: ctx:output("Decided", { value = chosen })
end

-- To send a message, declare it above, with `messages = { Hello = { "round" } }`, and the fields of
-- the state with their first values, as in `state = { heard = 0, leader = false }`. Then:
--
--   ctx:broadcast("Hello", { round = 1 })   -- to each of ctx:others(); #ctx:pids() counts all
--
--   function consensus.on_message.Hello(ctx, state, from, message)
--     state.heard = state.heard + 1
--     ctx:send(from, "Hello", { round = message.round + 1 })
--   end
--
-- Timers go likewise, with ctx:set_timer(500, "Retry") and consensus.on_timer.Retry(ctx, state).
