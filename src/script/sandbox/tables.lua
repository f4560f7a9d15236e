-- Tables: keys in a fixed order, a sort without chance, and loops that count towards the budget.

---@type Host, Sandbox
local host, sandbox = ...
local TARGET, library, fail = host.TARGET, sandbox.library, sandbox.fail
local next, rawget, type, select, tointeger = next, rawget, type, select, math.tointeger

---@param value any
---@param name string
local function check_table(value, name)
  if type(value) ~= "table" then
    fail("`%s` needs a table, not %s", name, library.tostring(value))
  end
end

---@param value any
---@param name string
---@return integer
local function whole(value, name)
  return tointeger(value) or fail("`%s` needs a whole number, not %s", name, library.tostring(value))
end

---Numbers ascending, then strings, then false and true.
---@param t table
---@return any[]
local function keys_of(t)
  local keys, strings = {}, {}
  t = rawget(t, TARGET) or t
  for key in next, t do
    local kind = type(key)
    if kind == "number" then
      keys[#keys + 1] = key
    elseif kind == "string" then
      strings[#strings + 1] = key
    elseif kind ~= "boolean" then
      fail("keys that are tables or functions have no fixed order; use numbers or strings")
    end
  end
  -- No two keys are equal, so the pivots of Lua's own sort cannot show.
  table.sort(keys)
  table.sort(strings)
  table.move(strings, 1, #strings, #keys + 1, keys)
  if rawget(t, false) ~= nil then
    keys[#keys + 1] = false
  end
  if rawget(t, true) ~= nil then
    keys[#keys + 1] = true
  end
  return keys
end

---@param view table
---@param key any
---@return any
local function through_view(view, key)
  if rawget(view[TARGET], key) ~= nil then
    return view[key]
  end
end

---@param t table
---@return fun(): any, any
local function walk(t)
  local keys, place = keys_of(t), 0
  local get = rawget(t, TARGET) and through_view or rawget
  return function()
    while place < #keys do
      place = place + 1
      local value = get(t, keys[place])
      if value ~= nil then
        return keys[place], value
      end
    end
    return nil
  end
end

---@param t table
---@return function, any, any
function library.pairs(t)
  check_table(t, "pairs")
  local meta = getmetatable(t)
  if type(meta) == "table" and rawget(meta, "__pairs") then
    return pairs(t)
  end
  return walk(t), t, nil
end

local RANKS = { number = 1, string = 2, boolean = 3 }

---@param one any
---@param other any
---@return boolean
local function precedes(one, other)
  if type(one) ~= type(other) then
    return RANKS[type(one)] < RANKS[type(other)]
  end
  return one ~= other and (other == true or type(one) ~= "boolean" and one < other)
end

---The walks that `next` has under way, so that a loop over it sorts only once.
---@type table<table, {step: function, key: any}>
local walks = setmetatable({}, { __mode = "k" })

---@param t table
---@param after any
---@return any, any
function library.next(t, after)
  check_table(t, "next")
  local current = walks[t]
  local key, value
  if after ~= nil and current and current.key == after then
    key, value = current.step()
  else
    current = { step = walk(t) }
    repeat
      key, value = current.step()
    until key == nil or after == nil or precedes(after, key)
  end
  current.key = key
  -- A walk over a shared table would carry over from one process to the next.
  walks[t] = key ~= nil and not rawget(t, TARGET) and current or nil
  return key, value
end

---Pays for a loop that runs in C.
---@param first integer
---@param last integer
local function charge_range(first, last)
  local steps = last + 0.0 - first
  if steps > 20 then
    host.charge(math.floor(math.min(steps, 2 ^ 62)))
  end
end

local mended = { pack = table.pack, unpack = table.unpack }

---@param source table
---@param first integer
---@param last integer
---@param to integer
---@param target? table
---@return table
function mended.move(source, first, last, to, target)
  target = target or source
  check_table(source, "table.move")
  first, last, to = whole(first, "table.move"), whole(last, "table.move"), whole(to, "table.move")
  charge_range(first, last)
  return table.move(source, first, last, to, target)
end

---@param list table
---@param ... any
function mended.insert(list, ...)
  check_table(list, "table.insert")
  local last, count = #list, select("#", ...)
  local place, value = ...
  if count == 1 then
    place, value = last + 1, place
  elseif count ~= 2 then
    fail("`table.insert` takes a list, perhaps a position, and a value")
  elseif whole(place, "table.insert") < 1 or place > last + 1 then
    fail("`table.insert`: position %d is outside the list", place)
  else
    mended.move(list, place, last, place + 1)
  end
  list[place] = value
end

---@param list table
---@param place? integer
---@return any
function mended.remove(list, place)
  check_table(list, "table.remove")
  local last = #list
  place = place and whole(place, "table.remove") or last
  if place ~= last and (place < 1 or place > last + 1) then
    fail("`table.remove`: position %d is outside the list", place)
  end
  local value = list[place]
  if place < last then
    mended.move(list, place + 1, last, place)
  end
  list[math.max(place, last)] = nil
  return value
end

---@param list table
---@param separator? string
---@param first? integer
---@param last? integer
---@return string
function mended.concat(list, separator, first, last)
  check_table(list, "table.concat")
  first, last = first or 1, last or #list
  charge_range(first, last)
  return table.concat(list, separator, first, last)
end

---@param one any
---@param other any
---@return boolean
local function less(one, other)
  return one < other
end

---A merge sort: items that compare as equal keep their order.
---@param list table
---@param before? fun(one: any, other: any): boolean
function mended.sort(list, before)
  check_table(list, "table.sort")
  before = before or less
  local count, width = #list, 1
  local from, to = mended.move(list, 1, count, 1, {}), {}
  while width < count do
    for start = 1, count, 2 * width do
      local left, middle = start, math.min(start + width, count + 1)
      local right, stop = middle, math.min(middle + width, count + 1)
      for place = start, stop - 1 do
        if left == middle or right < stop and before(from[right], from[left]) then
          to[place], right = from[right], right + 1
        else
          to[place], left = from[left], left + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  table.move(from, 1, count, 1, list)
end

return keys_of, mended
