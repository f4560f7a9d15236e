-- The task is in election.md. Keep the name, the requests and the outputs.

local election = protocol {
  name = "election",
  about = "Has all processes that are up agree on one of them",
  requests = { elect = "Asks for an election" },
  outputs = { Leader = { "pid" } },
  state = {},
  messages = {},
  timers = {},
}

---@param ctx Context
---@param state table
function election.on_request.elect(ctx, state) -- luacheck: no unused args
  -- On every process that is up, in the end: ctx:output("Leader", { pid = winner })
end

-- To send a message, declare it above, with `messages = { Hello = { "round" } }`, and the fields of
-- the state with their first values, as in `state = { heard = 0, leader = false }`. Then:
--
--   ctx:broadcast("Hello", { round = 1 })   -- to each of ctx:others(); #ctx:pids() counts all
--
--   function election.on_message.Hello(ctx, state, from, message)
--     state.heard = state.heard + 1
--     ctx:send(from, "Hello", { round = message.round + 1 })
--   end
--
-- Timers go likewise, with ctx:set_timer(500, "Retry") and election.on_timer.Retry(ctx, state).
