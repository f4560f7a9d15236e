-- A client sends the items 1, 2, 3 and so on. It repeats each until an acknowledgement comes, and
-- only then sends the next. The server should deliver each item once, and in order.

---@class Transfer
---@field current integer The item that the client is sending.
---@field delivered integer[] What the server has delivered.

local transfer = protocol {
  name = "stop-and-wait",
  about = "Sends items one at a time, each until it is acknowledged",
  started_by = "Client",
  variables = {
    items = { default = 4, min = 1, about = "How many items to send" },
    timeout = { default = 4500, min = 1, unit = "ms", about = "Wait before sending again" },
  },
  state = { current = 0, delivered = {} },
  messages = { Item = { "number" }, Ack = { "number" } },
  timers = { Repeat = {} },
}

---@param ctx Context
---@param state Transfer
local function send_current(ctx, state)
  ctx:cancel_timers()
  if state.current <= ctx.vars.items then
    ctx:broadcast("Item", { number = state.current })
    ctx:set_timer(ctx.vars.timeout, "Repeat")
  end
end

---@param ctx Context
---@param state Transfer
local function send_next(ctx, state)
  state.current = state.current + 1
  send_current(ctx, state)
end

transfer.on_start = send_next
transfer.on_timer.Repeat = send_current

---@param ctx Context
---@param state Transfer
---@param from Pid
---@param item { number: integer }
function transfer.on_message.Item(ctx, state, from, item)
  if item.number > (state.delivered[#state.delivered] or 0) then
    table.insert(state.delivered, item.number)
    ctx:status("has %d", item.number)
    ctx:tally("deliver")
  end
  ctx:send(from, "Ack", { number = item.number })
end

---@param ctx Context
---@param state Transfer
---@param ack { number: integer }
function transfer.on_message.Ack(ctx, state, _, ack)
  ctx:log("item %d has arrived", ack.number)
  send_next(ctx, state)
end

local faults = "loss,duplicate,delay"

transfer.always("no gaps", faults, function(process)
  for place, number in ipairs(process.state.delivered) do
    expect(number == place, "P%d delivered item %d in place of %d", process.pid, number, place)
  end
end)

transfer.finally("all arrive", faults, function(view)
  for _, process in ipairs(view:live()) do
    local count = #process.state.delivered
    expect(process.roles.Client or count == process.vars.items, "P%d has only %d items", process.pid, count)
  end
end)
