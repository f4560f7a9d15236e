-- What every script may use: the standard library without the outside world, and with what `vm`
-- has changed in it.

---What Rust and C offer.
---@class Host
---@field TARGET lightuserdata a key that no script can name
---@field copy fun(value: any): any
---@field suggest fun(name: string, known: string, in_code: boolean): string
---@field is_method fun(handler: function): boolean
---@field module fun(name: string): function?, string its chunk and its file
---@field with_globals fun(chunk: function, globals: table): function
---@field print fun(line: string)
---@field [string] function those that take the place of Lua's own

---@type Host, function
local host, runtime = ...
local TARGET, show = host.TARGET, tostring

---What the library offers to the runtime.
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
  tostring = tostring,
  type = type,
}
for _, name in ipairs({ "assert", "error", "next", "pairs", "pcall", "rawset", "setmetatable" }) do
  library[name] = host[name]
end
sandbox.library = library

---@param reason string
---@param ... any
---@return any never
function sandbox.fail(reason, ...)
  error(string.format(reason, ...), 0)
end
local fail = sandbox.fail

---@param t table
---@return any[]
function sandbox.keys_of(t)
  local keys = {}
  for key in host.next, t do
    keys[#keys + 1] = key
  end
  return keys
end

---Makes a metatable one that no script can read or, with `rawset`, get round. Only such a one can
---make a table weak.
---@param meta table
---@return metatable
function sandbox.guard(meta)
  meta[TARGET], meta.__metatable = true, false
  return meta
end
local guard = sandbox.guard

---Fails with the nearest of the keys of `known`.
---@param reason string with a `%s` for the name
---@param name any
---@param known table
---@param in_code? boolean whether any word of the script may have been meant
---@param advice? string what to add if none is near
function sandbox.unknown(reason, name, known, in_code, advice)
  local names = sandbox.keys_of(known)
  for place, key in ipairs(names) do
    names[place] = tostring(key)
  end
  name = show(name)
  local nearest = host.suggest(name, table.concat(names, " "), in_code or false)
  fail(reason .. "%s", name, nearest == "" and advice or nearest)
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
---@param meta? table the one to fill
---@param advice? string for a name that is like none of them
---@return metatable
function sandbox.record(owner, fields, meta, advice)
  local function check(_, name)
    if rawget(fields, name) == nil then
      unknown(owner .. " has no field `%s`", name, fields, false, advice)
    end
  end
  local function set(record, name, value)
    check(record, name)
    rawset(record, name, value)
  end
  meta = meta or {}
  meta.__index, meta.__newindex = check, set
  return guard(meta)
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
  return setmetatable({ [TARGET] = members }, guard({ __index = members, __newindex = refuse }))
end

---A lone value as it is, or else a format and its values. Those without a place follow it.
---@param text any
---@param ... any
---@return string
function sandbox.format(text, ...)
  local count, format = select("#", ...), show(text)
  if count == 0 then
    return format
  end
  local _, places = format:gsub("%%%%", ""):gsub("%%", "")
  return (string.format(format .. string.rep(" %s", count - places), ...))
end

---@param ... any
function library.print(...)
  local words = table.pack(...)
  for place = 1, words.n do
    words[place] = show(words[place])
  end
  host.print(table.concat(words, " "))
end

---The handler runs after the stack has unwound, and never for an error that `pcall` lets through.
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

rawset(string, "dump", nil)
rawset(table, "sort", host.sort)
rawset(math, "random", host.random)
rawset(math, "randomseed", function()
  fail("`math.randomseed` is not available: the run's seed decides all random numbers")
end)
library.math = sandbox.shared("`math`", math)
library.string = sandbox.shared("`string`", string)
library.table = sandbox.shared("`table`", table)
library.utf8 = sandbox.shared("`utf8`", utf8)
guard(getmetatable(""))

local WITHHELD = " collectgarbage coroutine debug dofile io load loadfile os package warn _G "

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

local globals_meta = guard({
  __index = library,
  __newindex = function(globals, name, value)
    if not reserved then
      unknown("`%s` is set, but was never declared with `local`", name, globals, true)
    elseif reserved[name] and type(value) == "function" then
      fail("a global `%s` is never called: write `function NAME.%s` for a handler, or make it `local`", name, name)
    end
    rawset(globals, name, value)
  end,
})

---What a module counts as while its file is being run.
local UNFINISHED = {}

---@param name any
---@param globals table
---@param modules table<string, any> by file, what each has returned
---@return any
local function require(name, globals, modules)
  if type(name) ~= "string" then
    fail("`require` needs the name of a module, not %s", show(name))
  end
  local chunk, file = host.module(name)
  if not chunk then
    return fail("there is no module `%s`: the script's folder has no %s", name, file)
  elseif rawequal(modules[file], UNFINISHED) then
    fail("the module `%s` requires itself, or one that requires it", name)
  elseif modules[file] == nil then
    local outer, result = reserved, nil
    local _ <close> = setmetatable({}, {
      __close = function()
        reserved, modules[file] = outer, result
      end,
    })
    reserved, modules[file] = outer or {}, UNFINISHED
    result = host.with_globals(chunk, globals)(name, file)
    if result == nil then
      result = true
    end
  end
  return modules[file]
end

---Runs the file from its top, with globals and locals that no earlier run can reach.
---@param chunk function
---@param handlers table<string, any> by name, what the file may define
---@param modules? table those that it shares with other files
function sandbox.run_file(chunk, handlers, modules)
  local globals = {}
  function globals.require(name)
    modules = modules or {}
    return (require(name, globals, modules))
  end
  reserved = handlers
  host.with_globals(chunk, setmetatable(globals, globals_meta))()
  reserved = nil
end

return runtime(host, sandbox)
