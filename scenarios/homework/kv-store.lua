-- The task is in kv-store.md. Keep the name, the requests and the outputs.

local store = protocol {
  name = "kv-store",
  about = "Keeps copies of a store that behave like a single one",
  requests = { put = "put KEY VALUE sets it", get = "get KEY reads it" },
  outputs = { Stored = {}, Found = { "value" } },
  state = {},
  messages = {},
  timers = {},
}

---@param ctx Context
---@param state table
---@param argument string
function store.on_request.put(ctx, state, argument) -- luacheck: no unused args
  -- local key, value = argument:match("(%S+) (%S+)")
  -- Once it is safe: ctx:output("Stored")
end

---@param ctx Context
---@param state table
---@param key string
function store.on_request.get(ctx, state, key) -- luacheck: no unused args
  -- Once it is sure: ctx:output("Found", { value = value })
end

-- To send a message, declare it above, with `messages = { Hello = { "round" } }`, and the fields of
-- the state with their first values, as in `state = { heard = 0, leader = false }`. Then:
--
--   ctx:broadcast("Hello", { round = 1 })   -- to each of ctx:others(); #ctx:pids() counts all
--
--   function store.on_message.Hello(ctx, state, from, message)
--     state.heard = state.heard + 1
--     ctx:send(from, "Hello", { round = message.round + 1 })
--   end
--
-- Timers go likewise, with ctx:set_timer(500, "Retry") and store.on_timer.Retry(ctx, state).
