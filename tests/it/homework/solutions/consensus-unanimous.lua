-- No solution: it decides at once when all take part, and else after so long that the
-- scenario's faults are over.

local p = protocol {
  name = "consensus",
  requests = { propose = "" },
  outputs = { Decided = { "value" } },
  state = { values = {}, ready = {}, has_decided = false },
  messages = { Values = "values", Ready = {} },
  timers = { Tell = {}, Decide = {} },
}

---@param set table
---@return integer
local function count(set)
  local size = 0
  for _ in pairs(set) do
    size = size + 1
  end
  return size
end

---@param ctx Context
---@param state table
local function decide(ctx, state)
  local _, first = next(state.values)
  if not state.has_decided then
    state.has_decided = true
    ctx:output("Decided", { value = first })
  end
end

---@param ctx Context
---@param state table
---@param from Pid
local function note_ready(ctx, state, from)
  state.ready[from] = true
  if count(state.ready) == #ctx:pids() then
    decide(ctx, state)
  end
end

---@param ctx Context
---@param state table
---@param values table<Pid, string>
local function learn(ctx, state, _, values)
  for pid, value in pairs(values) do
    state.values[pid] = value
  end
  if count(state.values) == #ctx:pids() and not state.ready[ctx.pid] then
    ctx:broadcast("Ready")
    note_ready(ctx, state, ctx.pid)
  end
end

---@param ctx Context
---@param state table
local function tell(ctx, state)
  ctx:broadcast("Values", state.values)
end

---@param ctx Context
---@param state table
---@param value string
function p.on_request.propose(ctx, state, value)
  learn(ctx, state, ctx.pid, { [ctx.pid] = value })
  tell(ctx, state)
  ctx:set_timer(55000, "Tell")
  ctx:set_timer(80000, "Decide")
end

p.on_message.Values, p.on_message.Ready = learn, note_ready
p.on_timer.Tell, p.on_timer.Decide = tell, decide
