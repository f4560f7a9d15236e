-- Two-phase commit. The server asks for votes, and decides to commit if all clients say yes in
-- time. Nobody should ever commit while another aborts.

---@alias Outcome "commit"|"abort"

---@class Party
---@field outcome Outcome|false
---@field has_voted boolean
---@field agreed table<Pid, true> The clients whose yes the server has.

local commit = protocol {
  name = "commit",
  about = "Has all processes commit, or all abort",
  started_by = "Server",
  variables = {
    yes_prob = { default = 90.0, min = 0, max = 100, unit = "%", about = "Chance of voting yes" },
    timeout = { default = 5000, min = 1, unit = "ms", about = "Wait for votes, or for the outcome" },
  },
  state = { outcome = false, has_voted = false, agreed = {} },
  messages = { Prepare = {}, Vote = { "yes" }, Decision = { "outcome" } },
  timers = { NoVotes = {}, NoDecision = {} },
}

---@param ctx Context
---@param state Party
---@param outcome Outcome
local function decide(ctx, state, outcome)
  if not state.outcome then
    state.outcome = outcome
    ctx:cancel_timers()
    ctx:status(outcome)
    ctx:tally(outcome)
  end
end

---@param ctx Context
---@param state Party
---@param outcome Outcome
local function announce(ctx, state, outcome)
  decide(ctx, state, outcome)
  ctx:broadcast("Decision", { outcome = state.outcome })
end

---@param ctx Context
function commit.on_start(ctx)
  ctx:broadcast("Prepare")
  ctx:set_timer(ctx.vars.timeout, "NoVotes")
end

---@param ctx Context
---@param state Party
---@param from Pid
function commit.on_message.Prepare(ctx, state, from)
  if not state.has_voted and not state.outcome then
    state.has_voted = true
    local yes = ctx:chance(ctx.vars.yes_prob)
    ctx:send(from, "Vote", { yes = yes })
    if yes then
      ctx:set_timer(ctx.vars.timeout, "NoDecision")
    else
      decide(ctx, state, "abort")
    end
  end
end

---@param ctx Context
---@param state Party
---@param from Pid
---@param vote { yes: boolean }
function commit.on_message.Vote(ctx, state, from, vote)
  if state.outcome or not vote.yes then
    return announce(ctx, state, "abort")
  end
  state.agreed[from] = true
  for _, pid in ipairs(ctx:others()) do
    if not state.agreed[pid] then
      return
    end
  end
  announce(ctx, state, "commit")
end

---@param ctx Context
---@param state Party
function commit.on_timer.NoVotes(ctx, state)
  announce(ctx, state, "abort")
end

---@param ctx Context
---@param state Party
function commit.on_timer.NoDecision(ctx, state)
  decide(ctx, state, "abort")
end

---@param ctx Context
---@param state Party
---@param decision { outcome: Outcome }
function commit.on_message.Decision(ctx, state, _, decision)
  decide(ctx, state, decision.outcome)
end

local faults = "loss,duplicate,delay,partition"

commit.always("agreement", faults, function(process, view)
  local own = process.state.outcome
  for _, other in ipairs(own and view:members() or {}) do
    local theirs = other.state.outcome
    expect(not theirs or theirs == own, "P%d decides %s, and P%d %s", process.pid, own, other.pid, theirs)
  end
end)

commit.finally("voters decide", faults, function(view)
  for _, process in ipairs(view:live()) do
    expect(process.state.outcome or not process.state.has_voted, "P%d is still in doubt", process.pid)
  end
end)
