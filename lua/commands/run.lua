-- `hlorules run`: whether modules compute the same numbers.

local hlo = require("native.hlo")
local print = require("report.print")
local trouble = require("trouble")

---@class RunResult
---@field verdict "agree"|"differ"
---@field outputs integer
---@field comparisons RunComparison[]
---@field unseen string[]

---Our parser goes first: its errors have a place, and XLA's would invent values for elided constants.
---@param path string
---@return {name: string, text: string}
local function read_source(path)
  local source = { name = path, text = hlo.read(path) }
  local _, summary = hlo.load(source)
  if summary.elided > 0 then
    trouble.raise("%s: constants are printed as {...}; dump again with --xla_dump_large_constants=true", path)
  end
  return source
end

---@param answer HelperAnswer
---@param alone boolean
---@return string[]
local function list_unseen(answer, alone)
  local unseen = {}
  if #answer.blind > 0 then
    unseen[1] = "NaN, infinite or swamped by rounding on all inputs: output " .. table.concat(answer.blind, ", ")
  end
  if alone and answer.compiled then
    unseen[#unseen + 1] = "the module is compiled already; pass its dump before optimisation too, to compare with that"
  end
  return unseen
end

---@param answer HelperAnswer
---@return "agree"|"differ"
local function judge(answer)
  for _, comparison in ipairs(answer.comparisons) do
    if #comparison.mismatches > 0 then
      return "differ"
    end
  end
  if #answer.blind == answer.outputs then
    local message = "%s: nothing to compare: each output is NaN, infinite or swamped by rounding on all inputs"
    trouble.raise(message, answer.comparisons[1].a)
  end
  return "agree"
end

---@param invocation Invocation
---@return integer status
local function run(invocation)
  local sources = {}
  for index, path in ipairs(invocation.operands) do
    sources[index] = read_source(path)
  end
  local answer = require("numerics.helper").ask(sources, invocation.options)
  ---@type RunResult
  local result = {
    verdict = judge(answer),
    outputs = answer.outputs,
    comparisons = answer.comparisons,
    unseen = list_unseen(answer, #sources == 1),
  }
  if invocation.options.format == "json" then
    print.json(result)
  else
    print.raw(require("numerics.text")(result))
  end
  return result.verdict == "agree" and 0 or 1
end

---@type Command
return {
  about = "run modules on seeded inputs with jaxlib, and compare their numbers",
  usage = "A [B]",
  operands = { min = 1, max = 2 },
  options = {
    { name = "atol", value = "X", number = true, about = "absolute tolerance (default: rtol times a typical element)" },
    { name = "rtol", value = "X", number = true, about = "relative tolerance (default: by type; 1e-4 for f32)" },
    { name = "replicas", value = "N", integer = { min = 1 }, about = "virtual replicas (default: the header's)" },
    { name = "repeat", value = "N", integer = { min = 2, max = 1000 }, default = 2, about = "runs of a lone module" },
    { name = "seed", value = "N", integer = { min = 0 }, default = 0, about = "the seed of the inputs" },
    {
      name = "inputs",
      value = "RANGE",
      choices = { "signed", "positive", "wide" },
      repeated = true,
      about = "signed, positive or wide (default: each in turn)",
    },
    { name = "python", value = "PROGRAM", default = "python3", about = "a Python that has jax" },
    { name = "timeout", value = "SECONDS", integer = { min = 1 }, default = 600, about = "give up after this long" },
    print.format_option,
  },
  examples = {
    "hlorules run old.hlo new.hlo",
    "hlorules run --rtol 0.02 f32.hlo bf16.hlo",
    "hlorules run --replicas 4 all_reduce.hlo",
  },
  run = run,
}
