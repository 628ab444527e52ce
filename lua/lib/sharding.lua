-- One spelling for the lists, iotas and meshes that `sharding=` may hold.

local devices = require("lib.devices")
local tiling = require("lib.tiling")

local sharding = {}

local PLAIN_AXIS_NAME = "'[%w_.-]+'"
local USUAL_KINDS = { [""] = {}, [" last_tile_dim_replicate"] = { "replicated" } }

---What XLA usually prints. Building the grammar for the rest takes as long as a small diff.
---@param text string
---@return string?
local function from_usual_spelling(text)
  local tiles, iota, suffix = text:match("^{devices=%[([%d,]+)%]<=([^ ]*)(.*)}$")
  local kinds = USUAL_KINDS[suffix]
  tiles = devices.numbers(tiles)
  local body = tiles and kinds and tiling.format(tiles, devices.usual_iota(iota), kinds)
  return body and "{" .. body .. "}" or nil
end

---For what only a mesh can say: an open dimension, or a reduction. XLA makes up axis names, so they are numbered.
---@param text string
---@return string
local function with_numbered_axes(text)
  if not (text:find("?", 1, true) or text:find("unreduced%s*=%s*%l")) then
    return text
  end
  local axes, names, count = text:match("^{%s*mesh%s*(%b[])"), {}, 0
  for name in (axes or ""):gmatch(PLAIN_AXIS_NAME) do
    names[name], count = ("'axis_%d'"):format(count), count + 1
  end
  return (text:gsub(PLAIN_AXIS_NAME, names))
end

---A tuple repeats a few shardings thousands of times, and `gsub` finds them here without a call.
---@type table<string, string>
local known = setmetatable({}, {
  __index = function(leaves, text)
    leaves[text] = not text:find("[", 1, true) and text
      or from_usual_spelling(text)
      or require("lib.sharding_grammar").canonical(text)
      or with_numbered_axes(text)
    return leaves[text]
  end,
})

---Tiles with the shortest iota, or else a list. What has no such spelling (an open dimension) keeps its mesh.
---@param text string
---@return string
function sharding.canonical(text)
  local is_tuple = text:find("^{%s*{") or text:find("^{%s*/[*/]")
  return is_tuple and "{" .. text:sub(2):gsub("%b{}", known) or known[text]
end

return sharding
