-- What a sandboxed script finds in its globals: only what gives the same result in every run.

local codec = require("native.codec")
local mlir = require("native.mlir")
local native = require("native.hlo")

local globals = {}

local KEY_RANK = { boolean = 1, number = 2, string = 3 }

---@param a boolean|number|string
---@param b boolean|number|string
---@return boolean
local function key_before(a, b)
  if type(a) ~= type(b) then
    return KEY_RANK[type(a)] < KEY_RANK[type(b)]
  elseif type(a) == "boolean" then
    return b and not a
  end
  return a < b
end

---Lua seeds its hashes anew in each process, so its own order of keys must never reach a result.
---@param subject table
---@return (boolean|number|string)[]
function globals.sorted_keys(subject)
  if type(subject) ~= "table" then
    error(("cannot iterate over a %s value"):format(type(subject)), 3)
  end
  local keys = {}
  for key in next, subject do
    if not KEY_RANK[type(key)] then
      error(("cannot iterate over keys of type %s: they have no fixed order"):format(type(key)), 3)
    end
    keys[#keys + 1] = key
  end
  table.sort(keys, key_before)
  return keys
end

local shared = {
  _VERSION = _VERSION,
  assert = assert,
  error = error,
  ipairs = ipairs,
  pcall = pcall,
  rawequal = rawequal,
  rawget = rawget,
  rawlen = rawlen,
  rawset = rawset,
  select = select,
  tonumber = tonumber,
  type = type,
}

---@param subject table
---@return fun(): any, any
function shared.pairs(subject)
  local metatable = type(subject) == "table" and debug.getmetatable(subject)
  if metatable and rawget(metatable, "__pairs") then
    return pairs(subject)
  end
  local keys, position = globals.sorted_keys(subject), 0
  return function()
    repeat
      position = position + 1
    until keys[position] == nil or rawget(subject, keys[position]) ~= nil
    return keys[position], rawget(subject, keys[position])
  end
end

---Where `next` last stood in a table, so that a whole walk sorts the keys once.
---@type table<table, {keys: any[], position: integer}>
local walks = setmetatable({}, { __mode = "k" })

---@param subject table
---@param previous any
---@return any key
---@return any value
function shared.next(subject, previous)
  local walk = walks[subject]
  if previous == nil or not walk or walk.keys[walk.position] ~= previous then
    walk = { keys = globals.sorted_keys(subject), position = 0 }
    walks[subject] = walk
  end
  for position = walk.position + 1, #walk.keys do
    local key = walk.keys[position]
    if rawget(subject, key) ~= nil and (previous == nil or key_before(previous, key)) then
      walk.position = position
      return key, rawget(subject, key)
    end
  end
  walks[subject] = nil
  return nil
end

---Strings and patterns share their metatables with the host.
---@param subject any
---@return any
function shared.getmetatable(subject)
  return type(subject) == "table" and getmetatable(subject) or nil
end

---@param subject table
---@param metatable table?
---@return table
function shared.setmetatable(subject, metatable)
  if type(metatable) == "table" and (rawget(metatable, "__gc") ~= nil or rawget(metatable, "__mode") ~= nil) then
    error("__gc and __mode are not available to scripts: they depend on when the collector runs", 2)
  end
  return setmetatable(subject, metatable)
end

---Leaves out addresses.
---@param value any
---@return string
function shared.tostring(value)
  local text = tostring(value)
  return type(value) == "string" and text or (text:gsub(": 0x%x+$", ""))
end

---For debugging a rule. Standard output belongs to the report.
---@param ... any
function shared.print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = tostring(words[index])
  end
  io.stderr:write(table.concat(words, "\t"), "\n")
end

---@param library table
---@param ... string the names to leave out
---@return table
local function copy(library, ...)
  local private = {}
  for name, value in pairs(library) do
    private[name] = value
  end
  for _, name in ipairs({ ... }) do
    private[name] = nil
  end
  return private
end

---`lua/types/rule.lua` describes it.
local hlo_metatable = {
  __metatable = false,
  __index = {
    ABSENT = native.ABSENT,
    bare = function(text)
      return { bare = text }
    end,
    with_ids = function(text, pool, ids)
      return { bare = text, pool = pool, ids = ids }
    end,
    base64_decode = codec.base64_decode,
    base64_encode = codec.base64_encode,
    deflate = codec.deflate,
    inflate = codec.inflate,
    hash = codec.hash,
    mlir_tables = mlir.tables,
    mlir_unpack = mlir.unpack,
  },
}

---@param own table? what this script's `hlo` has beside the common functions
---@return table
function globals.hlo(own)
  return setmetatable(own or {}, hlo_metatable)
end

-- Each script gets its own copy of a library, so that it can change no other's.
local private = {
  hlo = globals.hlo,
  lpeg = function()
    return copy(require("lpeg"), "setmaxstack")
  end,
  math = function()
    return copy(math, "random", "randomseed")
  end,
  string = function()
    return copy(string, "dump")
  end,
  table = function()
    return copy(table)
  end,
  utf8 = function()
    return copy(utf8)
  end,
}

---@param name any
---@return boolean
function globals.is_library(name)
  return private[name] ~= nil
end

---The metatable of a script's environment. Most rules are plain data, so nothing is set up before it is used.
---A misspelt name must not read as nil: in a `where`, that would widen the binding.
globals.on_demand = {
  __metatable = false,
  __index = function(environment, name)
    local value = shared[name] or private[name] and private[name]()
    if value == nil then
      local reason = _G[name] ~= nil and "is not available to scripts" or "is not declared"
      error(("'%s' %s"):format(name, reason), 2)
    end
    rawset(environment, name, value)
    return value
  end,
}

return globals
