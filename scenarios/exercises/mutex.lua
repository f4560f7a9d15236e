-- Mutual exclusion after Ricart and Agrawala. A process asks all others, and enters when all have
-- permitted it. One that is inside, or has asked earlier, answers only when it leaves.

---@class Contender
---@field highest integer The highest ticket that this process has seen.
---@field ticket integer|false That of its own request, while it waits or is inside.
---@field missing integer How many permissions it still needs.
---@field is_inside boolean
---@field deferred Pid[] Who is waiting for its permission.

local mutex = protocol {
  name = "mutex",
  about = "Lets one process at a time into a critical section",
  variables = { stay = { default = 1500, min = 1, unit = "ms", about = "Time spent inside" } },
  state = { highest = 0, ticket = false, missing = 0, is_inside = false, deferred = {} },
  messages = { Request = { "ticket" }, Permit = {} },
  timers = { Leave = {} },
}

---@param ctx Context
---@param state Contender
function mutex.on_start(ctx, state)
  if not state.ticket then
    state.highest = state.highest + 1
    state.ticket, state.missing = state.highest, #ctx:others()
    ctx:broadcast("Request", { ticket = state.ticket })
    ctx:status("waiting")
  end
end

---@param ctx Context
---@param state Contender
---@param from Pid
---@param request { ticket: integer }
function mutex.on_message.Request(ctx, state, from, request)
  state.highest = math.max(state.highest, request.ticket)
  local goes_first = state.ticket and state.ticket < request.ticket
  if state.is_inside or goes_first then
    table.insert(state.deferred, from)
  else
    ctx:send(from, "Permit")
  end
end

---@param ctx Context
---@param state Contender
function mutex.on_message.Permit(ctx, state)
  state.missing = state.missing - 1
  if state.missing == 0 then
    state.is_inside = true
    ctx:set_timer(ctx.vars.stay, "Leave")
    ctx:status("in CS")
    ctx:tally("enter")
  end
end

---@param ctx Context
---@param state Contender
function mutex.on_timer.Leave(ctx, state)
  for _, pid in ipairs(state.deferred) do
    ctx:send(pid, "Permit")
  end
  state.ticket, state.is_inside, state.deferred = false, false, {}
  ctx:status()
end

local faults = "delay,drift"

mutex.always("at most one inside", faults, function(process, view)
  for _, other in ipairs(process.state.is_inside and view:members() or {}) do
    expect(other.pid == process.pid or not other.state.is_inside, "P%d joins P%d inside", process.pid, other.pid)
  end
end)

mutex.finally("all are served", faults, function(view)
  for _, process in ipairs(view:live()) do
    expect(not process.state.ticket, "P%d still waits", process.pid)
  end
end)
