-- The task is in mutex.md. Keep the name, the requests and the outputs.

local mutex = protocol {
  name = "mutex",
  about = "Lets one process at a time have a lock",
  requests = { acquire = "Asks for the lock", release = "Gives it back" },
  outputs = { Granted = {} },
  state = {},
  messages = {},
  timers = {},
}

---@param ctx Context
---@param state table
function mutex.on_request.acquire(ctx, state) -- luacheck: no unused args
  -- Once this process may have the lock: ctx:output("Granted")
end

---@param ctx Context
---@param state table
function mutex.on_request.release(ctx, state) -- luacheck: no unused args
  -- Let the next one in.
end

-- To send a message, declare it above, with `messages = { Hello = { "round" } }`, and the fields of
-- the state with their first values, as in `state = { heard = 0, leader = false }`. Then:
--
--   ctx:broadcast("Hello", { round = 1 })   -- to each of ctx:others(); #ctx:pids() counts all
--
--   function mutex.on_message.Hello(ctx, state, from, message)
--     state.heard = state.heard + 1
--     ctx:send(from, "Hello", { round = message.round + 1 })
--   end
--
-- Timers go likewise, with ctx:set_timer(500, "Retry") and mutex.on_timer.Retry(ctx, state).
