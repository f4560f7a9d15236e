-- A roll call: one process calls, the others answer, and the caller counts the answers.
--
--   lanesim roll-call.ron          watch it
--   lanesim check roll-call.ron    search for a run that breaks a property
--
-- Each process runs its own copy of this file, and learns of the others only by messages.

---What one process remembers. Comments like these are for your editor.
---@class RollCall
---@field has_called boolean
---@field present integer

local roll = protocol {
  name = "roll-call",
  about = "Counts who answers a call",
  -- What a scenario can set, as "roll-call.timeout".
  variables = { timeout = { default = 5000, min = 1, unit = "ms", about = "Wait for answers" } },
  -- Every field of the state, with its first value.
  state = { has_called = false, present = 0 },
  -- Every kind of message and timer, with its fields. Each needs a handler below.
  messages = { Call = { "greeting" }, Here = {} },
  timers = { Deadline = {} },
}

---The scenario has started this process.
---@param ctx Context
---@param state RollCall
function roll.on_start(ctx, state)
  state.has_called = true
  ctx:broadcast("Call", { greeting = "Who is there?" })
  ctx:set_timer(ctx.vars.timeout, "Deadline")
end

---@param ctx Context
---@param from Pid
---@param call { greeting: string }
function roll.on_message.Call(ctx, _, from, call)
  ctx:log("P%d asks: %s", from, call.greeting)
  ctx:send(from, "Here")
end

---@param ctx Context
---@param state RollCall
---@param from Pid
function roll.on_message.Here(ctx, state, from)
  state.present = state.present + 1
  ctx:log("P%d is here", from)
  ctx:status("%d here", state.present)
end

---@param ctx Context
---@param state RollCall
function roll.on_timer.Deadline(ctx, state)
  if state.present < #ctx:others() then
    ctx:log("somebody is missing")
  end
end

-- The faults under which the properties are claimed to hold. `check` tries just these. The others
-- are crash, pause, reboot, partition, loss and duplicate.
local faults = "delay,drift"

-- Tested after every event, with the process that has just acted.
roll.always("nobody is counted twice", faults, function(process, view)
  local others = #view:pids() - 1
  expect(process.state.present <= others, "P%d counts %d of %d", process.pid, process.state.present, others)
end)

-- Tested at the end, after a calm in which nothing is lost.
roll.finally("everybody is counted", faults, function(view)
  for _, process in ipairs(view:live()) do
    local missing = #view:pids() - 1 - process.state.present
    expect(not process.state.has_called or missing <= 0, "P%d misses %d", process.pid, missing)
  end
end)
