-- Paxos, for one value. A proposer gets promises for its ballot from a majority, and then asks them
-- to accept a value. If some have accepted one before, that may have been chosen, and must be kept.
-- A proposer needs no messages to promise and to accept its own ballot.

---@class PaxosPeer
---@field promised integer It accepts no ballot below this.
---@field accepted integer The ballot of `value`, or 0.
---@field value string|false What it has accepted last.
---@field ballot integer That of its own latest attempt.
---@field phase "idle"|"prepare"|"accept"
---@field voters table<Pid, true> Who has answered in this phase.
---@field proposal string|false What it asks the others to accept.
---@field decision string|false

local paxos = protocol {
  name = "paxos",
  about = "Decides on one value",
  state = {
    promised = 0, accepted = 0, value = false,
    ballot = 0, phase = "idle", voters = {}, proposal = false, decision = false,
  },
  stable = { "promised", "accepted", "value", "ballot", "decision" },
  main_fields = { "promised", "accepted", "value", "decision" },
  messages = {
    Prepare = { "ballot" },
    Promise = { "ballot", "accepted", "value" },
    Accept = { "ballot", "value" },
    Accepted = { "ballot" },
  },
}

---Counts an answer, and says whether a majority has answered. The proposer is one of them.
---@param ctx Context
---@param state PaxosPeer
---@param from Pid
---@return boolean
local function count(ctx, state, from)
  state.voters[from] = true
  local voters = 0
  for _ in pairs(state.voters) do
    voters = voters + 1
  end
  return 2 * voters > #ctx:pids()
end

---Accepts a value unless a higher ballot has been promised, and says whether it has.
---@param state PaxosPeer
---@param ballot integer
---@param value string|false
---@return boolean
local function try_to_accept(state, ballot, value)
  if ballot >= state.promised then
    state.promised, state.accepted, state.value = ballot, ballot, value
  end
  return state.promised == ballot
end

---@param ctx Context
---@param state PaxosPeer
function paxos.on_start(ctx, state)
  if not state.decision then
    -- No two processes have the same ballot.
    local processes = #ctx:pids()
    state.ballot = (math.max(state.ballot, state.promised) // processes + 1) * processes + ctx.index - 1
    state.promised = state.ballot
    state.phase, state.voters = "prepare", { [ctx.pid] = true }
    state.proposal = state.value or ("v" .. ctx.pid)
    ctx:broadcast("Prepare", { ballot = state.ballot })
  end
end

---@param ctx Context
---@param state PaxosPeer
---@param from Pid
---@param prepare { ballot: integer }
function paxos.on_message.Prepare(ctx, state, from, prepare)
  if prepare.ballot > state.promised then
    state.promised = prepare.ballot
    ctx:send(from, "Promise", { ballot = prepare.ballot, accepted = state.accepted, value = state.value })
  end
end

---@param ctx Context
---@param state PaxosPeer
---@param from Pid
---@param promise { ballot: integer, accepted: integer, value: string|false }
function paxos.on_message.Promise(ctx, state, from, promise)
  if state.phase == "prepare" and promise.ballot == state.ballot then
    if promise.value then
      state.proposal = promise.value
    end
    if count(ctx, state, from) then
      state.phase, state.voters = "accept", {}
      if try_to_accept(state, state.ballot, state.proposal) then
        state.voters[ctx.pid] = true
      end
      ctx:broadcast("Accept", { ballot = state.ballot, value = state.proposal })
    end
  end
end

---@param ctx Context
---@param state PaxosPeer
---@param from Pid
---@param accept { ballot: integer, value: string }
function paxos.on_message.Accept(ctx, state, from, accept)
  if try_to_accept(state, accept.ballot, accept.value) then
    ctx:send(from, "Accepted", { ballot = accept.ballot })
  end
end

---@param ctx Context
---@param state PaxosPeer
---@param from Pid
---@param accepted { ballot: integer }
function paxos.on_message.Accepted(ctx, state, from, accepted)
  if state.phase == "accept" and accepted.ballot == state.ballot and count(ctx, state, from) then
    state.phase, state.decision = "idle", state.proposal
    ctx:status("decided %s", state.decision)
    ctx:tally("decide")
  end
end

paxos.always("agreement", "all", function(process, view)
  local own = process.state.decision
  for _, other in ipairs(own and view:members() or {}) do
    local theirs = other.state.decision or own
    expect(theirs == own, "P%d decides %s, and P%d %s", process.pid, own, other.pid, theirs)
  end
end)
