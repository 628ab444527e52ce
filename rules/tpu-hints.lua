local options = hlo.options({ indices_config = true, cost_estimate = true })

local rule = {
  about = "Ignores index analyses and kernels' own cost estimates. They may steer the compiler, so this is opt-in.",
  examples = {
    same = {},
    differ = {
      {
        [[c = f32[] custom-call(), backend_config={"custom_call_config":{"collective_id":1}}]],
        [[c = f32[] custom-call(), backend_config={"custom_call_config":{"collective_id":2}}]],
      },
    },
  },
}

---@param is_dropped boolean
---@param field string
---@param pair string[] differs in that field alone
local function add(is_dropped, field, pair)
  rule[#rule + 1] = is_dropped and { field = field, drop = true } or nil
  table.insert(rule.examples[is_dropped and "same" or "differ"], pair)
end

add(options.indices_config, "backend_config.indices_config", {
  [[c = f32[] custom-call(), backend_config={"indices_config":{"is_index_aligned":[true]}}]],
  [[c = f32[] custom-call(), backend_config={"indices_config":{"is_index_aligned":[]}}]],
})
add(options.cost_estimate, "backend_config.custom_call_config.cost_estimate", {
  [[c = f32[] custom-call(), backend_config={"custom_call_config":{"cost_estimate":{"flops":1}}}]],
  [[c = f32[] custom-call(), backend_config={"custom_call_config":{"cost_estimate":{"flops":2}}}]],
})
return rule
