-- Reliable broadcast over links that lose nothing, among processes that may crash. If one process
-- that stays up delivers the news, all that stay up should.

---@class Newsreader
---@field delivered table<Pid, true> Whose news this process has delivered.

local news = protocol {
  name = "all-or-none",
  about = "Brings news to all processes that stay up, or to none",
  state = { delivered = {} },
  messages = { News = { "author" } },
}

---@param ctx Context
---@param state Newsreader
---@param author Pid
local function deliver(ctx, state, author)
  state.delivered[author] = true
  ctx:status("knows")
  ctx:tally("deliver")
end

---@param ctx Context
---@param state Newsreader
function news.on_start(ctx, state)
  ctx:broadcast("News", { author = ctx.pid })
  deliver(ctx, state, ctx.pid)
end

---@param ctx Context
---@param state Newsreader
---@param message { author: Pid }
function news.on_message.News(ctx, state, _, message)
  if not state.delivered[message.author] then
    deliver(ctx, state, message.author)
  end
end

news.finally("agreement", "crash,duplicate,delay", function(view)
  local live = view:live()
  for _, one in ipairs(live) do
    for author in pairs(one.state.delivered) do
      for _, other in ipairs(live) do
        expect(other.state.delivered[author], "P%d has the news, and P%d has not", one.pid, other.pid)
      end
    end
  end
end)
