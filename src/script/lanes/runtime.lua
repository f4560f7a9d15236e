-- Runs a lane protocol. Each process runs its own copy of the file, so that not even a global or
-- a local at the top is shared; the properties have one more.

---@class LanesHost: Host
---@field declare? fun(declaration: table, is_judge: boolean) there only while the file is first read
---@field claim? fun(name: string, faults: string, is_final: boolean) likewise
---@field context table<string, any> the methods of `ctx`
---@field shapes table<string, table> by handler, the metatable that Rust gives its messages or timers
---@field variables fun(profile: integer): table
---@field index fun(): integer
---@field violate fun(reason: string)
---@field view table<string, function> the methods of a property's `view`

---One run of the file.
---@class Copy
---@field handlers table<string|integer, function> by name, such as `on_message.Ping`; properties by number
---@field modules table<string, any>
---@field state table
---@field ctx table
---@field profile integer which values `ctx.vars` has

---@type LanesHost, Sandbox
local host, sandbox = ...
local TARGET, library, fail, unknown = host.TARGET, sandbox.library, sandbox.fail, sandbox.unknown
local setmetatable, format = setmetatable, sandbox.format

---@type function
local file

---By PID.
---@type table<integer, Copy>
local processes

---The copy whose file is being run.
---@type Copy?
local loading

---What the first copy declared.
local declared

---The metatables that catch misspelt fields of `state` and `vars`.
---@type table<string, metatable>
local shapes = {}

---@param names string[]
---@return table<string, true>
local function set_of(names)
  local set = {}
  for _, name in ipairs(names) do
    set[name] = true
  end
  return set
end

---@param name string|integer
---@param handler any
local function define(name, handler)
  if not loading then
    return fail("`%s` must be defined at the top of the file, not in a handler", name)
  elseif loading.handlers[name] then
    fail("`%s` is defined twice", name)
  elseif host.declare then
    sandbox.check_handler(name, handler)
  end
  loading.handlers[name] = handler
end

---The table that `on_message` and its like are: one handler for each declared name.
---@param group string
---@param list string
---@return table
local function handler_group(group, list)
  local function check(name)
    if group == "on_output" and not declared.is_judge then
      fail("only a judge is handed outputs; a protocol makes them with `ctx:output`")
    elseif declared[list][name] == nil then
      unknown("`%s` is not among the " .. list .. " that the protocol declares", name, declared[list])
    end
    return group .. "." .. name
  end
  return setmetatable({}, sandbox.guard({
    __index = function(_, name)
      return loading and loading.handlers[check(name)] or fail("`%s` is not defined here", check(name))
    end,
    __newindex = function(_, name, handler)
      define(check(name), handler)
    end,
  }))
end

---@param is_final boolean
---@return fun(name: string, faults: string, test: function)
local function property(is_final)
  return function(name, faults, test)
    if not (loading and type(name) == "string" and type(faults) == "string" and type(test) == "function") then
      return fail('a property is declared at the top of the file, as .always("name", "loss,delay", function ...)')
    end
    if host.claim then
      host.claim(name, faults, is_final)
    end
    define(#loading.handlers + 1, test)
  end
end

---What a protocol has: `true` for a function that the script may define.
local PARTS = {
  on_activate = true,
  on_start = true,
  on_recover = true,
  on_round = true,
  on_link = true,
  survives = true,
  on_message = handler_group("on_message", "messages"),
  on_timer = handler_group("on_timer", "timers"),
  on_request = handler_group("on_request", "requests"),
  on_output = handler_group("on_output", "outputs"),
  always = property(false),
  finally = property(true),
}

---A global function of such a name is surely meant as a handler. `on_round` may be a helper of a timer's.
local RESERVED = set_of(sandbox.keys_of(PARTS))
RESERVED.on_round, RESERVED.on_link, RESERVED.on_output = nil, nil, nil

---@param name any
---@return any
local function part(name)
  return PARTS[name] or unknown("a protocol has no `%s`", name, PARTS)
end

local protocol = setmetatable({}, sandbox.guard({
  __index = function(_, name)
    if part(name) ~= true then
      return PARTS[name]
    end
    return loading and loading.handlers[name] or fail("`%s` is not defined here; call a local function", name)
  end,
  __newindex = function(_, name, handler)
    if type(part(name)) == "table" then
      fail("`%s` holds one handler for each kind: write `%s.Kind`", name, name)
    elseif PARTS[name] ~= true then
      fail('`%s` is called, not defined: .%s("name", "loss,delay", function ...)', name, name)
    end
    define(name, handler)
  end,
}))

---@param declaration table
---@param is_judge boolean
local function learn(declaration, is_judge)
  declared = { state = set_of(sandbox.keys_of(declaration.state or {})), is_judge = is_judge }
  for _, list in ipairs({ "messages", "timers", "requests", "outputs", "variables", "stable" }) do
    declared[list] = host.copy(declaration[list] or {})
  end
  local advice = "; give it a first value other than `nil`, such as `false`"
  shapes.state = sandbox.record("the declared state", declared.state, nil, advice)
  shapes.vars = sandbox.record("`vars`", declared.variables)
  for group, kinds in pairs({ on_message = declared.messages, on_timer = declared.timers }) do
    for kind, fields in pairs(kinds) do
      if type(fields) == "table" then
        sandbox.record("`" .. kind .. "`", set_of(fields), host.shapes[group .. "." .. kind])
      end
    end
  end
end

---A declaration with only the names of its state's fields.
---@param declaration any
---@return table
local function outline(declaration)
  if type(declaration) ~= "table" then
    fail('write `protocol { name = "...", ... }`')
  end
  local parts = {}
  for name, value in library.pairs(declaration) do
    if name == "state" and (type(value) ~= "table" or #value > 0) then
      fail("`state` gives each field its first value, as in { count = 0 }")
    end
    parts[name] = name == "state" and sandbox.keys_of(value) or value
  end
  return parts
end

---@param is_judge boolean
---@return fun(declaration: table): table
local function declaring(is_judge)
  return function(declaration)
    if not loading or loading.state then
      return fail("a file calls `protocol` once, at its top, or else `judge`")
    elseif host.declare then
      host.declare(outline(declaration), is_judge)
    end
    if not declared then
      learn(declaration, is_judge)
    end
    loading.state = setmetatable(declaration.state or {}, shapes.state)
    return protocol
  end
end

library.protocol, library.judge = declaring(false), declaring(true)

function library.component()
  fail("this is a component of an experiment; a scenario's script calls `protocol { ... }`")
end

---@param holds any
---@param ... any
function library.expect(holds, ...)
  if not holds then
    host.violate(... == nil and "an `expect` failed" or format(...))
  end
end

---@return Copy
local function new_copy()
  local copy = { handlers = {}, modules = {} }
  loading = copy
  sandbox.run_file(file, RESERVED, copy.modules)
  loading = nil
  return copy
end

---@param profile integer
---@return table
local function variables(profile)
  return setmetatable(host.variables(profile), shapes.vars)
end

local methods = host.context
for _, name in ipairs({ "log", "status", "request" }) do
  local write = methods[name]
  methods[name] = function(ctx, ...)
    write(ctx, select("#", ...) == 0 and "" or format(...))
  end
end
-- Each `ctx` has its own of these. Here they are only names to suggest.
methods.pid, methods.index, methods.vars = false, false, false
local context_meta = sandbox.record("`ctx`", methods)
context_meta.__index = setmetatable(methods, sandbox.record("`ctx`", methods))

-- What properties see.

---@type table<table, table>
local views = setmetatable({}, sandbox.guard({ __mode = "k" }))
local view_meta = sandbox.guard({})

---@param value any
---@return any
local function read_only(value)
  if type(value) ~= "table" or rawget(value, TARGET) then
    return value
  end
  local view = views[value] or setmetatable({ [TARGET] = value }, view_meta)
  views[value] = view
  return view
end

function view_meta.__index(view, key)
  return read_only(view[TARGET][key])
end

function view_meta.__len(view)
  return #view[TARGET]
end

function view_meta.__newindex()
  fail("a property cannot change a state; work on a `copy` of it")
end

local member_meta = sandbox.record("a process", set_of({ "pid", "state", "vars", "roles", "is_up", "ever_crashed" }))

---The copy that the properties run in, and their `vars` by profile.
---@type Copy?, table<integer, table>
local tester, tested_vars

local member_pids, member_facts = host.view.members, host.view.member

---@param pid integer
---@return table?
local function member(pid)
  local profile, is_up, ever_crashed, client, server, peer = member_facts(pid)
  if not profile then
    return nil
  end
  processes[pid] = processes[pid] or new_copy()
  tested_vars[profile] = tested_vars[profile] or read_only(variables(profile))
  return setmetatable({
    pid = pid,
    state = read_only(processes[pid].state),
    vars = tested_vars[profile],
    roles = { Client = client, Server = server, Peer = peer },
    is_up = is_up,
    ever_crashed = ever_crashed,
  }, member_meta)
end

---@param only_live boolean
---@return table[]
local function members(only_live)
  local list = {}
  for _, pid in ipairs(member_pids()) do
    local one = member(pid)
    list[#list + 1] = one and (one.is_up or not only_live) and one or nil
  end
  return list
end

host.view.members = function()
  return members(false)
end
host.view.live = function()
  return members(true)
end
host.view.member = function(_, pid)
  return member(pid or fail("write `view:member(pid)`, with a colon"))
end
local view = sandbox.shared("`view`", host.view)

-- What Rust asks for, besides handlers.

local requests = {}

---@param empty table
---@param chunk function
function requests.begin(empty, chunk)
  processes, file = empty, chunk
  tester, tested_vars = new_copy(), {}
end

---@param name string
---@return boolean
function requests.defines(name)
  return assert(tester).handlers[name] ~= nil
end

---@param count integer
---@param profile integer
---@return integer
function requests.survivors(count, profile)
  local most = assert(tester).handlers.survives(count, variables(profile))
  if type(most) ~= "number" or not (most >= 0) then -- luacheck: ignore 581 (NaN is not below 0)
    fail("`survives` must return how many processes may crash, not %s", library.tostring(most))
  end
  return math.floor(math.min(most, count))
end

---@param pid integer
---@return table
function requests.state(pid)
  return processes[pid].state
end

---@param pid integer
---@param old table its state before a reboot
function requests.keep_stable(pid, old)
  for _, field in ipairs(declared.stable) do
    processes[pid].state[field] = old[field]
  end
end

---@param pid integer
function requests.reboot(pid)
  local old = processes[pid].state
  processes[pid] = new_copy()
  requests.keep_stable(pid, old)
end

---@param number integer
---@param pid? integer the process that has just acted
---@return boolean whether the test returned anything
function requests.test(number, pid)
  local test = assert(tester).handlers[number]
  if pid then
    return select("#", test(member(pid), view)) > 0
  end
  return select("#", test(view)) > 0
end

---@param process Copy
---@param pid integer
---@param index integer
---@param profile integer
local function give_context(process, pid, index, profile)
  process.profile = profile
  process.ctx = setmetatable({ pid = pid, index = index, vars = variables(profile) }, context_meta)
end

---@param name string that of a handler
---@param pid integer
---@param profile integer
---@param first any
---@param second any
local function handle(name, pid, profile, first, second)
  local process = processes[pid]
  if not process then
    process = new_copy()
    processes[pid] = process
  end
  if process.profile ~= profile then
    give_context(process, pid, host.index(), profile)
  end
  local handler = process.handlers[name]
  if handler then
    handler(process.ctx, process.state, first, second)
  end
end

---@return function
function requests.handler()
  return handle
end

-- For `explore`, which saves states and puts them back.

---@param copy Copy
---@param kind string handlers have a "string" as their key, and properties a "number"
---@return table<string, any>
local function roots_of(copy, kind)
  ---@type table<string, any>
  local roots = { ctx = copy.ctx, require = copy.modules }
  for name, handler in pairs(copy.handlers) do
    roots[tostring(name)] = type(name) == kind and handler or nil
  end
  return roots
end

---Runs the file for a process.
---@param pid integer
---@param index integer
---@param profile integer
---@return Copy, table<string, any> roots all but the state that its handlers can reach
function requests.open(pid, index, profile)
  local copy = new_copy()
  processes[pid] = copy
  give_context(copy, pid, index, profile)
  return copy, roots_of(copy, "string")
end

---The metatable of the views of whole states, and the fields that have been read through those.
---@type table, table<string, true>
local watching, watched

---@return table<string, any> roots all but the states that the properties can reach
function requests.open_properties()
  watching, watched = sandbox.guard({ __newindex = view_meta.__newindex }), {}
  function watching.__index(state, field)
    local value = view_meta.__index(state, field)
    watched[field] = true
    return value
  end
  return roots_of(assert(tester), "number")
end

---Has the next tests note which fields of the states they read.
function requests.watch()
  for _, process in pairs(processes) do
    views[process.state] = views[process.state] or setmetatable({ [TARGET] = process.state }, watching)
  end
end

---@return string[]? fields none once a state has been read whole
function requests.watched()
  return not watching.was_copied and sandbox.keys_of(watched) or nil
end

---@param name string
---@param ... any
---@return any
return function(name, ...)
  return requests[name](...)
end
