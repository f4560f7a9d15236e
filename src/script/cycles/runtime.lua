-- Runs the components of an experiment. A file runs once for each key of the config that names it.

---@class CyclesHost: Host
---@field params table<string, function>
---@field config table<string, function>
---@field sim table<string, function>
---@field slot fun(node: integer): integer a number that only a dead node can have had before

---@type CyclesHost, Sandbox
local host, sandbox = ...
local library, fail, unknown = sandbox.library, sandbox.fail, sandbox.unknown

local HANDLERS = { step = true, receive = true, run = true, initialize = true }
local PEERSIM_NAMES = { nextCycle = "step", processEvent = "receive", execute = "run" }

---The handlers of the file that is being run.
---@type table<string, function>?
local loading

local component = setmetatable({}, sandbox.guard({
  __index = function(_, name)
    return loading and loading[name] or fail("`%s` is not defined here; call a local function", name)
  end,
  __newindex = function(_, name, handler)
    if PEERSIM_NAMES[name] then
      fail("PeerSim's `%s` is called `%s` here", name, PEERSIM_NAMES[name])
    elseif not HANDLERS[name] then
      unknown("a component has no `%s`", name, HANDLERS)
    elseif not loading or loading[name] then
      return fail("`%s` is defined once, at the top of the file", name)
    end
    sandbox.check_handler(name, handler)
    rawset(loading --[[@as table]], name, handler)
  end,
}))

---@return table
function library.component()
  return component
end

function library.protocol()
  fail("this is a scenario's protocol; a config needs `component()`, as in `lanesim new NAME --from rumour`")
end

local params = host.params

---The key of the component whose file or `run` is running.
---@type string?
local running

---@return string
function params.name()
  return running or fail("`params:name` works only at the top of the file, and in `run`")
end

local own_protocol, named_protocol = params.own_store, params.store

---By field or distance, the number by which Rust knows it. A name stands for itself.
---@type table<any, integer|string>
local rankings = {}

for _, name in ipairs({ "field", "own_field" }) do
  local declare = params[name]
  params[name] = function(...)
    local access, number = declare(...)
    local field = setmetatable({}, sandbox.guard(access))
    rankings[field] = number
    return field
  end
end

for name, noun in pairs({ links = "`links`", own_links = "`links`", transport = "`transport`" }) do
  local declare = params[name]
  params[name] = function(...)
    return sandbox.shared(noun, declare(...))
  end
end

---By protocol and name: the values by node, and how a node's first value is made.
---@type table<string, table<string, table>>, table<string, table<string, fun(): any>>
local stores, makers = {}, {}

---A table by node, whose entries appear when they are first used.
---@param owner string
---@param name string
---@return table
local function store(owner, name)
  stores[owner], makers[owner] = stores[owner] or {}, makers[owner] or {}
  local tenants = {}
  local function set(values, node, value)
    if not makers[owner][name] then
      unknown("that protocol has no store `%s`", name, makers[owner])
    end
    -- The value of a dead node goes when a newcomer takes its slot.
    local slot = host.slot(node)
    rawset(values, tenants[slot] or node, nil)
    tenants[slot] = node
    rawset(values, node, value)
    return value
  end
  local function first(values, node)
    local make = makers[owner][name]
    return set(values, node, make and make())
  end
  local meta = sandbox.guard({ __index = first, __newindex = set })
  stores[owner][name] = stores[owner][name] or setmetatable({}, meta)
  return stores[owner][name]
end

---@param name string
---@param first any
---@return table
function params:own_store(name, first)
  local owner, model = own_protocol(self), host.copy(first)
  local values = store(owner, name)
  makers[owner][name] = function()
    return host.copy(model)
  end
  return values
end

---@param key string
---@param name string
---@param about? string
---@return table
function params:store(key, name, about)
  return store(named_protocol(self, key, about), name)
end

-- Views.

---@param coordinate any
---@return string|integer
local function coordinate_of(coordinate)
  return type(coordinate) == "string" and coordinate
    or rankings[coordinate]
    or fail("a coordinate is a field, or the name of an entry's field, not %s", tostring(coordinate))
end

---@param number integer
---@return table
local function distance(number)
  local handle = sandbox.shared("a distance", {})
  rankings[handle] = number
  return handle
end

local add_distance, add_xor = params.distance, params.xor_distance

---@param coordinates any[]
---@param wrap? number
---@return table
function params:distance(coordinates, wrap)
  local given = {}
  local is_list = type(coordinates) == "table" and not rankings[coordinates]
  for place, coordinate in ipairs(is_list and coordinates or { coordinates }) do
    given[place] = coordinate_of(coordinate)
  end
  return distance(add_distance(self, given, wrap))
end

---@param key any
---@return table
function params:xor_distance(key)
  return distance(add_xor(self, coordinate_of(key)))
end

---Lets a view's methods rank by a function or a store too, which Rust cannot call.
---@param view table<string, function>
local function add_rankings(view)
  local neighbours, best, merge, touch = view.neighbours, view.best, view.merge, view.touch

  ---@param by any
  ---@param target any
  ---@param list any
  ---@param other? any a second list
  ---@return any
  local function ranking(by, target, list, other)
    local kind = type(by)
    if kind == "string" or kind == "nil" then
      return by
    elseif kind ~= "function" and kind ~= "table" then
      fail("expected a field, a distance or a function to rank by, not %s", tostring(by))
    end
    local keys = {}
    for _, ranked in ipairs({ list, other }) do
      for _, peer in ipairs(neighbours(view, ranked)) do
        if kind == "function" then
          keys[peer] = keys[peer] or by(peer, target)
        elseif host.sim:is_dead(peer) then
          keys[peer] = rawget(by, peer) or math.maxinteger
        else
          keys[peer] = by[peer]
        end
      end
    end
    return keys
  end

  for _, name in ipairs({ "lowest", "highest", "rank" }) do
    local method = view[name]
    view[name] = function(self, list, by, target)
      return method(self, list, rankings[by] or ranking(by, target, list), target)
    end
  end
  view.best = function(self, list, count, by, target)
    return best(self, list, count, rankings[by] or ranking(by, target, list), target)
  end
  view.merge = function(self, node, list, by, target)
    return merge(self, node, list, rankings[by] or ranking(by, target, node, list), target)
  end
  view.touch = function(self, node, peer, size, by, target, data)
    return touch(self, node, peer, size, rankings[by] or ranking(by, target, node, { peer }), target, data)
  end
end

---By protocol, the methods of its view. A script may ask for them before their owner declares them.
---@type table<string, table>
local views = {}

local own_view, own_links, named_links = params.own_view, params.own_links, params.links

---By protocol, which of `own_view` and `own_links` it has called.
---@type table<string, string>
local linked = {}

---@param owner string
---@param how string
local function claim_links(owner, how)
  if linked[owner] and (linked[owner] ~= how or how == "own_view") then
    fail("a protocol has one list of neighbours, and `%s` has declared it", linked[owner])
  end
  linked[owner] = how
end

---@return table
function params:own_links()
  claim_links(own_protocol(self), "own_links")
  return own_links(self)
end

---@param capacity integer
---@param data? table
---@return table
function params:own_view(capacity, data)
  local owner = own_protocol(self)
  claim_links(owner, "own_view")
  local methods = views[owner] or {}
  for name, method in pairs(own_view(self, capacity, data)) do
    rawset(methods, name, method)
  end
  for name in pairs(data or {}) do
    rankings[name] = name
  end
  add_rankings(methods)
  views[owner] = methods
  return sandbox.shared("a view", methods)
end

---@param key string
---@param about? string
---@return table
function params:view(key, about)
  named_links(self, key, about)
  local owner = named_protocol(self, key, about)
  views[owner] = views[owner] or {}
  local view = sandbox.shared("a view", views[owner])
  if linked[owner] ~= "own_view" then
    setmetatable(views[owner], {
      __index = function()
        fail("the protocol that `%s` names has no view; `params:links` gives plain neighbours", key)
      end,
    })
  end
  return view
end

library.params = sandbox.shared("`params`", params)
library.config = sandbox.shared("`config`", host.config)
library.sim = sandbox.shared("`sim`", host.sim)

---All files of an experiment share their modules.
local modules = {}

---As in PeerSim, a control that returns true ends the experiment, and an initializer does not.
---@param run function
---@param name string
---@return function
local function control(run, name)
  return function()
    running = name
    if run() == true and not name:find("^init%.") then
      host.sim:stop()
    end
    running = nil
  end
end

---Runs a file.
---@param chunk function
---@param name string the key that names it
---@return function?, function?, function?, function?
return function(chunk, name)
  local handlers = {}
  loading, running = handlers, name
  sandbox.run_file(chunk, HANDLERS, modules)
  loading, running = nil, nil
  return handlers.step, handlers.receive, handlers.run and control(handlers.run, name), handlers.initialize
end
