-- Strings: patterns that count towards the budget, and formats that show no address.

---@type Host, Sandbox
local host, sandbox = ...
local search, show, fail = host.search, sandbox.library.tostring, sandbox.fail

---@type table<string, function>
local mended = {}
for name in string.gmatch("byte char len lower pack packsize reverse sub unpack upper", "%a+") do
  mended[name] = string[name]
end

---How many bytes lie before the position `init`.
---@param text string
---@param init? integer
---@return integer
local function offset(text, init)
  init = init or 1
  return math.max(init < 0 and string.len(text) + init or init - 1, 0)
end

---The captures of a match or, if it has none, the whole of it.
---@param text string
---@param first? integer
---@param last? integer
---@param ... string|integer
---@return string|integer|nil ...
local function captures(text, first, last, ...)
  if first and select("#", ...) == 0 then
    return string.sub(text, first, last)
  end
  return (...), select(first and 2 or 1, ...)
end

---@param first? integer
---@param ... any
---@return integer?, any ...
local function or_nil(first, ...)
  return first, ...
end

---@param text string
---@param pattern string
---@param init? integer
---@param plain? boolean
---@return integer?, any ...
function mended.find(text, pattern, init, plain)
  if plain or not string.find(pattern, "[%^$*+?.([%%-]") then
    pattern = string.gsub(pattern, "%p", "%%%0")
  end
  return or_nil(search(text, pattern, offset(text, init), true))
end

---@param text string
---@param pattern string
---@param init? integer
---@return any ...
function mended.match(text, pattern, init)
  return captures(text, search(text, pattern, offset(text, init), true))
end

---@param text string
---@param pattern string
---@param init? integer
---@return function
function mended.gmatch(text, pattern, init)
  local from, ended = offset(text, init), nil
  local function advance(first, last, ...)
    from, ended = last or from, last or ended
    return captures(text, first, last, ...)
  end
  return function()
    return advance(search(text, pattern, from, false, ended))
  end
end

---@param by string|number|table|function
---@param whole string
---@param ... any the captures
---@return any
local function replacement(by, whole, ...)
  if type(by) == "table" then
    return by[...]
  elseif type(by) == "function" then
    return (by(...))
  end
  local parts = { ["%"] = "%", ["0"] = whole }
  for place, part in ipairs({ ... }) do
    parts[tostring(place)] = part
  end
  return (string.gsub(by, "%%(.?)", function(name)
    return parts[name] or fail("`%%%s` cannot stand in this replacement", name)
  end))
end

---@param text string
---@param pattern string
---@param by string|number|table|function
---@param most? integer
---@return string, integer
function mended.gsub(text, pattern, by, most)
  local pieces, count, ended = {}, 0, nil
  local function replace(first, last, ...)
    if first then
      local whole = string.sub(text, first, last)
      pieces[#pieces + 1] = string.sub(text, (ended or 0) + 1, first - 1)
      pieces[#pieces + 1] = replacement(by, whole, captures(text, first, last, ...)) or whole
      count, ended = count + 1, last
    end
    return first and string.sub(pattern, 1, 1) ~= "^"
  end
  local goes_on = true
  while goes_on and count < (most or math.maxinteger) do
    goes_on = replace(search(text, pattern, ended or 0, true, ended))
  end
  pieces[#pieces + 1] = string.sub(text, (ended or 0) + 1)
  return table.concat(pieces), count
end

---@param text string
---@param count integer
---@param separator? string
---@return string
function mended.rep(text, count, separator)
  -- Any other text is bounded by the limit on memory.
  if text == "" and (separator or "") == "" then
    return ""
  end
  local repeated = string.rep(text, count, separator)
  host.charge(#repeated // 4)
  return repeated
end

---@param format string
---@param ... any
---@return string
function mended.format(format, ...)
  if string.find(string.gsub(format, "%%%%", ""), "%%[-%d]*p") then
    fail("`%%p` is not available: an address differs from run to run")
  end
  local values = table.pack(...)
  for place = 1, values.n do
    if type(values[place]) == "table" or type(values[place]) == "function" then
      values[place] = show(values[place])
    end
  end
  return (string.format(format, table.unpack(values, 1, values.n)))
end

sandbox.library.string = sandbox.shared("`string`", mended)
local meta = getmetatable("")
meta.__index, meta.__metatable = mended, false

---A lone value as it is, or else a format and its values. Those without a place follow it.
---@param text any
---@param ... any
---@return string
return function(text, ...)
  local count, format = select("#", ...), show(text)
  if count == 0 then
    return format
  end
  local _, places = string.gsub(string.gsub(format, "%%%%", ""), "%%", "")
  return mended.format(format .. string.rep(" %s", count - places), ...)
end
