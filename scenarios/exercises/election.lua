-- An election as in Raft. A candidate begins a new term and asks for votes. Each process gives one
-- vote a term, so that only one candidate can get a majority.

---@class Voter
---@field term integer
---@field voted_for Pid|false Who has this process's vote in this term.
---@field voters table<Pid, true> Who has voted for this process in this term.

local election = protocol {
  name = "election",
  about = "Elects at most one leader in each term",
  state = { term = 0, voted_for = false, voters = {} },
  stable = { "term" },
  messages = { Ask = { "term" }, Vote = { "term" } },
}

---@param voters table<Pid, true>
---@param processes integer
---@return boolean
local function is_majority(voters, processes)
  local count = 0
  for _ in pairs(voters) do
    count = count + 1
  end
  return 2 * count > processes
end

---@param ctx Context
---@param state Voter
---@param term integer
local function enter_term(ctx, state, term)
  state.term, state.voted_for, state.voters = term, false, {}
  ctx:status("t%d", term)
end

---@param ctx Context
---@param state Voter
function election.on_start(ctx, state)
  enter_term(ctx, state, state.term + 1)
  state.voted_for, state.voters[ctx.pid] = ctx.pid, true
  ctx:broadcast("Ask", { term = state.term })
end

---@param ctx Context
---@param state Voter
---@param from Pid
---@param ask { term: integer }
function election.on_message.Ask(ctx, state, from, ask)
  if ask.term > state.term then
    enter_term(ctx, state, ask.term)
  end
  if ask.term == state.term and not state.voted_for then
    state.voted_for = from
    ctx:send(from, "Vote", { term = state.term })
  end
end

---@param ctx Context
---@param state Voter
---@param from Pid
---@param vote { term: integer }
function election.on_message.Vote(ctx, state, from, vote)
  if vote.term == state.term then
    state.voters[from] = true
    if is_majority(state.voters, #ctx:pids()) then
      ctx:status("leader t%d", state.term)
      ctx:tally("lead")
    end
  end
end

---The properties run in a copy of the file of their own, so no process sees this.
---@type table<integer, Pid>
local leaders = {}

election.always("one leader per term", "all", function(process, view)
  local term = process.state.term
  if is_majority(process.state.voters, #view:pids()) then
    leaders[term] = leaders[term] or process.pid
    expect(leaders[term] == process.pid, "P%d and P%d both lead term %d", leaders[term], process.pid, term)
  end
end)
