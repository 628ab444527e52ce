---Tiles over devices 0, 1, 2... have no shorter spelling. Long numbers are left for the library to refuse.
---@param text string
---@return boolean
local function is_in_order(text)
  return text:find("^{devices=%[[%d,]+%]<=%[%d+%]}$") and not text:find("%f[%d]0") and not text:find("%d%d%d%d%d%d")
end

---Most values name no devices or have them in order, and need no library.
---@param text string
---@return string?
local function canonical(text)
  return text:find("[", 1, true) and not is_in_order(text) and require("lib.sharding").canonical(text) or nil
end

---A list of one flag may be written without its braces.
---@param key string of the header
---@return Binding
local function in_braces(key)
  local field = "module." .. key
  return {
    field = field,
    where = { [field] = { true, false } },
    rewrite = function(flag)
      return "{" .. flag .. "}"
    end,
  }
end

---@param flags string
---@return string
local function propagating(flags)
  return ("HloModule m, allow_spmd_sharding_propagation_to_output=%s ENTRY e { x = f32[] parameter(0) }"):format(flags)
end

---@param a string
---@param b string
---@return string[]
local function pair(a, b)
  return { "x = f32[8,8] parameter(0), sharding=" .. a, "x = f32[8,8] parameter(0), sharding=" .. b }
end

return {
  about = "XLA spells one sharding as a list, an iota or a mesh. Which device holds which tile still counts.",
  { field = "sharding", rewrite = canonical },
  { field = "domain.entry", rewrite = canonical },
  { field = "domain.exit", rewrite = canonical },
  in_braces("allow_spmd_sharding_propagation_to_output"),
  in_braces("allow_spmd_sharding_propagation_to_parameters"),
  examples = function()
    return {
      same = {
        pair("{devices=[2,2]0,1,2,3}", "{devices=[2,2]<=[4]}"),
        pair("{devices=[2,02]<=[4]}", "{devices=[2,2]<=[4]}"),
        pair("{devices=[2,2]0,2,1,3}", "{mesh['a'=2,'b'=2], [{'b'}, {'a'}]}"),
        pair("{devices=[2,1,2]<=[4] last_tile_dims={replicated}}", "{devices=[2,1,2]1,0,3,2 last_tile_dim_replicate}"),
        pair("{devices=[1,1,4]<=[4] last_tile_dim_replicate}", "{replicated}"),
        pair("{devices=[2,1,2]<=[4] last_tile_dims={manual}}", "{mesh['a'=4], [{'a':(1)2}, {}], manual={'a':(2)2}}"),
        pair("{mesh['a'=2,'b'=2], [{'b', ?}, {}]}", "{mesh['axis_0'=2,'axis_1'=2], [{'axis_1', ?}, {}]}"),
        {
          [[d = f32[2] domain(), domain={kind="sharding", entry={devices=[2]0,1}, exit={devices=[2]<=[2]}}]],
          [[d = f32[2] domain(), domain={kind="sharding", entry={devices=[2]<=[2]}, exit={devices=[2]0,1}}]],
        },
        pair("{maximal_mesh[device_id=3]}", "{maximal device=3}"),
        pair("{single_device[device_id=3]}", "{maximal device=3}"),
        { propagating("true"), propagating("{true}") },
      },
      differ = {
        { propagating("false"), propagating("{true}") },
        pair("{devices=[2,2]<=[4]}", "{devices=[2,2]<=[2,2]T(1,0)}"),
        pair("{devices=[4,1]<=[4]}", "{devices=[1,4]<=[4]}"),
        pair("{devices=[2,1,2]0,1,2,3 last_tile_dim_replicate}", "{devices=[2,1,2]0,2,1,3 last_tile_dim_replicate}"),
        pair("{devices=[2,1,2]<=[4] last_tile_dims={manual}}", "{devices=[2,1,2]1,0,3,2 last_tile_dims={manual}}"),
        pair("{devices=[2,1,2]<=[4] last_tile_dims={manual}}", "{devices=[2,1,2]<=[4] last_tile_dim_replicate}"),
        pair("{mesh['a'=2,'b'=2], [{'a'}, {?}]}", "{mesh['a'=2,'b'=2], [{'a'}, {}]}"),
        pair("{mesh['a'=2,'b'=2], [{'a', ?}, {}]}", "{mesh['b'=2,'a'=2], [{'a', ?}, {}]}"),
        pair("{mesh['a'=2], [{}, {}], unreduced=max{'a'}}", "{mesh['a'=2], [{}, {}], unreduced={'a'}}"),
        pair("{devices=[2,2]<=[4] shard_as 1}", "{devices=[2,2]<=[4] shard_like 1}"),
      },
    }
  end,
}
