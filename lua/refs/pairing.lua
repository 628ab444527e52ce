-- Which old program each new one answers to: by hash first, then by name.

local layout = require("refs.layout")
local pair_by = require("lib.pair_by")

local pairing = {}

---@class Pair
---@field old (Reference|Program)?
---@field new Program?
---@field same boolean?

---@alias PairKey fun(side: Reference|Program, name: string): string?

---@type PairKey[]
local KEYS = {
  function(side, name)
    return side.summary and side.summary.hash .. name
  end,
  -- A function that was renamed.
  function(side)
    return side.summary and side.summary.hash
  end,
  function(side, name)
    return side.summary and side.summary.graph_hash .. name
  end,
  function(_, name)
    return name
  end,
}

---@param side Reference|Program
---@return string
local function name_of(side)
  return layout.stem_of(side.module_name)
end

---@param sides (Reference|Program)[]
---@param others (Reference|Program)[]
---@param partners table<Program, Reference|Program>
---@return table<string, string|false> names by stage, the unpaired name that the others lack; false for several
local function lone_names(sides, others, partners)
  local shared, lone = {}, {}
  for _, other in ipairs(others) do
    shared[other.stage .. " " .. name_of(other)] = true
  end
  for _, side in ipairs(sides) do
    local name = name_of(side)
    if side.summary and not partners[side] and not shared[side.stage .. " " .. name] then
      lone[side.stage] = (lone[side.stage] == nil or lone[side.stage] == name) and name
    end
  end
  return lone
end

---A reference keeps its name when its function is renamed, and must still be found when the program changes later.
---@param partners table<Program, Reference|Program> is added to, both ways
---@param olds (Reference|Program)[]
---@param news Program[]
---@return table<string, string> renamed the new name for an old one, as equal hashes show it
local function pair_renamed(partners, olds, news)
  local renamed, is_old = {}, {}
  for _, old in ipairs(olds) do
    is_old[old] = true
    if partners[old] and name_of(partners[old]) ~= name_of(old) then
      renamed[name_of(old)] = name_of(partners[old])
    end
  end
  pair_by(news, olds, function(side)
    local name = not is_old[side] and name_of(side) or side.summary and renamed[name_of(side)]
    return name and side.stage .. " " .. name
  end, partners)
  local lone_old, lone_new = lone_names(olds, news, partners), lone_names(news, olds, partners)
  pair_by(news, olds, function(side)
    return side.summary and (is_old[side] and lone_old or lone_new)[side.stage] == name_of(side) and side.stage or nil
  end, partners)
  return renamed
end

---@param olds (Reference|Program)[] those of one name in the order of their numbers
---@param news Program[]
---@return Pair[] pairs one for each new program, in order, then one for each old one that nothing produces
function pairing.pair(olds, news)
  local partners, all, produced = {}, {}, {}
  ---@param key PairKey
  ---@return fun(side: Reference|Program): string?
  local function within_stage(key)
    return function(side)
      local text = key(side, name_of(side))
      return text and side.stage .. " " .. text
    end
  end
  for _, key in ipairs(KEYS) do
    pair_by(news, olds, within_stage(key), partners)
  end
  local renamed = pair_renamed(partners, olds, news)
  ---@param side Reference|Program
  ---@param name string?
  ---@return string
  local function identity(side, name)
    return name and side.summary and ("%s %s %s"):format(side.stage, side.summary.hash, name) or ""
  end
  for index, new in ipairs(news) do
    local old = partners[new]
    all[index] = { old = old, new = new, same = old and old.summary and old.summary.hash == new.summary.hash }
    produced[identity(new, name_of(new))] = true
  end
  for _, old in ipairs(olds) do
    -- A new rule can make two references one program, and must not fail either.
    local name = name_of(old)
    if not (partners[old] or produced[identity(old, name)] or produced[identity(old, renamed[name])]) then
      all[#all + 1] = { old = old }
    end
  end
  return all
end

return pairing
