-- What every script may use: the standard library without the outside world, without addresses,
-- and without work that the instruction budget cannot see.

---What Rust offers.
---@class Host
---@field TARGET lightuserdata the key, which no script can name, of the table behind a view
---@field charge fun(instructions: integer)
---@field search fun(text: string, pattern: string, from: integer, anchors: boolean, not_ending?: integer): ...
---@field show fun(value: any): string
---@field copy fun(value: any): any
---@field suggest fun(name: string, known: string, in_code: boolean): string
---@field is_method fun(handler: function): boolean
---@field print fun(line: string)
---@field fraction fun(): number
---@field within fun(low: integer, high: integer): integer

---@type Host, function, function, function
local host, mend_strings, mend_tables, runtime = ...
local TARGET = host.TARGET

---What the parts of the library and the runtime share.
---@class Sandbox
local sandbox = {}

---The globals of a script.
---@type table<string, any>
local library = {
  _VERSION = _VERSION,
  copy = host.copy,
  getmetatable = getmetatable,
  ipairs = ipairs,
  rawequal = rawequal,
  rawget = rawget,
  rawlen = rawlen,
  select = select,
  tonumber = tonumber,
  type = type,
}
sandbox.library = library

---@param reason string
---@param ... any
---@return any never
function sandbox.fail(reason, ...)
  error(string.format(reason, ...), 0)
end
local fail = sandbox.fail

---@param value any
---@return string
function library.tostring(value)
  local kind = type(value)
  if kind == "table" then
    local meta = getmetatable(value)
    if not (type(meta) == "table" and rawget(meta, "__tostring")) then
      return host.show(value)
    end
  elseif kind == "function" then
    return kind
  elseif value ~= value then
    return "nan" -- C libraries differ on its sign.
  end
  return tostring(value)
end
local show = library.tostring

---@type fun(t: table): any[], table
local keys_of, mended_table = mend_tables(host, sandbox)
sandbox.keys_of = keys_of

---Fails with the nearest of the keys of `known`.
---@param reason string with a `%s` for the name
---@param name any
---@param known table
---@param in_code? boolean whether any word of the script may have been meant
function sandbox.unknown(reason, name, known, in_code)
  local names = keys_of(known)
  for place, key in ipairs(names) do
    names[place] = tostring(key)
  end
  name = show(name)
  fail(reason .. "%s", name, host.suggest(name, table.concat(names, " "), in_code or false))
end
local unknown = sandbox.unknown

---A handler that is defined with a colon would get all its arguments one place too late.
---@param name string|integer
---@param handler any
function sandbox.check_handler(name, handler)
  if type(handler) ~= "function" then
    fail("`%s` must be a function", name)
  elseif host.is_method(handler) then
    fail("`%s` is defined with a dot, not a colon", name)
  end
end

---A metatable under which only the keys of `fields` can be read or set.
---@param owner string
---@param fields table<string, any>
---@return metatable
function sandbox.record(owner, fields)
  local function check(_, name)
    if rawget(fields, name) == nil then
      unknown(owner .. " has no field `%s`", name, fields)
    end
  end
  local function set(record, name, value)
    check(record, name)
    rawset(record, name, value)
  end
  return { __index = check, __newindex = set, __metatable = false }
end

---A view of `members` that nobody can change, and so everybody can share.
---@param owner string
---@param members table<string, any>
---@return table
function sandbox.shared(owner, members)
  local function refuse(_, name)
    fail("cannot set `%s`: %s is read-only", show(name), owner)
  end
  local function missing(_, name)
    unknown(owner .. " has no `%s`", name, members)
  end
  setmetatable(members, { __index = missing })
  return setmetatable({ [TARGET] = members }, { __index = members, __newindex = refuse, __metatable = false })
end

---@type fun(text: any, ...: any): string
sandbox.format = mend_strings(host, sandbox)

---@param ... any
function library.print(...)
  local words = table.pack(...)
  for place = 1, words.n do
    words[place] = show(words[place])
  end
  host.print(table.concat(words, " "))
end

---@param reason any
---@param level? integer
function library.error(reason, level)
  error(show(reason), level == 0 and 0 or (level or 1) + 1)
end

---@param holds any
---@param ... any
---@return any ...
function library.assert(holds, ...)
  if not holds then
    error(show(... or "assertion failed!"), 0)
  end
  return holds, ...
end

---Lets a limit, or a misuse of the host's functions, pass through a `pcall`.
---@param ok boolean
---@param ... any
---@return boolean, any ...
local function unless_fatal(ok, ...)
  if not ok and (type((...)) ~= "string" or ... == "not enough memory") then
    error((...), 0)
  end
  return ok, ...
end

---@param ... any
---@return boolean, any ...
function library.pcall(...)
  return unless_fatal(pcall(...))
end

---The handler runs after the stack has unwound: Lua's own `xpcall` may run it without a budget.
---@param work function
---@param handler function
---@param ... any
---@return boolean, any ...
function library.xpcall(work, handler, ...)
  local results = table.pack(library.pcall(work, ...))
  if not results[1] then
    return false, (handler(results[2]))
  end
  return table.unpack(results, 1, results.n)
end

---@param target table
---@param meta? table
---@return table
function library.setmetatable(target, meta)
  if type(meta) == "table" and (rawget(meta, "__gc") ~= nil or rawget(meta, "__mode") ~= nil) then
    fail("`__gc` and `__mode` are not available: they depend on when garbage is collected")
  end
  return setmetatable(target, meta)
end

---@param target table
---@param key any
---@param value any
---@return table
function library.rawset(target, key, value)
  if getmetatable(target) == false then
    target[key] = value
    return target
  end
  return rawset(target, key, value)
end

---@param low? integer
---@param high? integer
---@return number
local function random(low, high)
  if low == nil then
    return host.fraction()
  elseif high == nil then
    low, high = 1, low
  end
  local first, last = math.tointeger(low), math.tointeger(high)
  if not (first and last and first <= last) then
    fail("math.random: there is no whole number from %s to %s", show(low), show(high))
  end
  return host.within(first --[[@as integer]], last --[[@as integer]])
end

rawset(math, "random", random)
rawset(math, "randomseed", function()
  fail("`math.randomseed` is not available: the run's seed decides all random numbers")
end)
library.math = sandbox.shared("`math`", math)
library.table = sandbox.shared("`table`", mended_table)
library.utf8 = sandbox.shared("`utf8`", utf8)

local WITHHELD = " collectgarbage coroutine debug dofile io load loadfile os package require warn _G "

setmetatable(library, {
  __index = function(_, name)
    if string.find(WITHHELD, " " .. show(name) .. " ", 1, true) then
      fail("`%s` is not available to scripts", name)
    end
    unknown("unknown variable `%s`", name, library, true)
  end,
})

---While a file is being run: the names of its handlers, which as globals would never be called.
---@type table<string, any>?
local reserved

local globals_meta = {
  __index = library,
  __newindex = function(globals, name, value)
    if not reserved then
      unknown("`%s` is set, but was never declared with `local`", name, globals, true)
    elseif reserved[name] and type(value) == "function" then
      fail("a global `%s` is never called: write `function NAME.%s` for a handler, or make it `local`", name, name)
    end
    rawset(globals, name, value)
  end,
  __metatable = false,
}

---Runs the file from its top, with globals and locals that no earlier run can reach.
---@param chunk function
---@param handlers table<string, any> by name, what the file may define
function sandbox.run_file(chunk, handlers)
  reserved = handlers
  chunk(setmetatable({}, globals_meta))
  reserved = nil
end

---@type function
local serve = runtime(host, sandbox)
local yield = coroutine.yield

---@param ... any
---@return any
local function serve_forever(...)
  return serve_forever(yield(serve(...)))
end

return serve_forever
