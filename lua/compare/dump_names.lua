-- The names that XLA gives the files in a dump folder: `[microseconds.]module_NNNN.MODULE.STAGE.txt`.

local dump_names = {}

local HEADER_BYTES = 1 << 16

---@class DumpName
---@field file string the file's name
---@field path string? with its folder; set by `list`
---@field stamp string when the module was first dumped, which tells processes apart; empty where the name lacks it
---@field number integer counts the modules that the process compiled
---@field module string as the file name spells it; empty where XLA left a long one out, until `complete`
---@field stage "before"|"after"|"pass"
---@field step integer? a pass's place among the module's dumps
---@field pipeline string?
---@field pass string? the pass that has just run; `pipeline-start` when none of the pipeline's has
---@field next_pass string? the one that follows it in the pipeline

---@param text string what follows `module_NNNN.`
---@return string? module
---@return "before"|"after"|nil stage
local function split_stage(text)
  local module = text:match("^(.-)%.?before_optimizations$")
  if module then
    return module, "before"
  end
  -- The backend's prefix may have a dot of its own.
  module = text:match("^(.-)%.?sm_%d+%.%w+_gpu_after_optimizations$") or text:match("^(.-)%.?[^.]*after_optimizations$")
  return module, module and "after"
end

---A module's name may end in a number that looks like a step, as PyTorch's `SyncTensorsGraph.1234` does.
---@param text string what follows `module_NNNN.`
---@return string? module
---@return integer? step
---@return string? pipeline
---@return string? pass
---@return string? next_pass
local function split_pass(text)
  local module, step, rest = ("." .. text):match("^(.*)%.(%d%d%d%d+)%.(.+%..+)$")
  if not module then
    return nil
  end
  local pipeline, pass, next_pass = rest:match("^(.*)%.after_(.*)%.before_(.*)$")
  if not pipeline then
    if split_stage(text) or rest:find("^sm_%d+%.") or rest:find("^cl_%d+%.") then
      return nil
    end
    -- A pass that dumps its own steps.
    pipeline = rest:match("^(.*)%.")
    pass = pipeline
  end
  return module:sub(2), math.tointeger(tonumber(step)), pipeline, pass, next_pass
end

---@param file string
---@return string
function dump_names.without_compression(file)
  return file:match("^(.*)%.gz$") or file:match("^(.*)%.zst$") or file
end

---Nil for a file that is not an HLO dump, such as a buffer assignment. A dump may have been compressed since.
---@param file string
---@return DumpName?
function dump_names.parse(file)
  local plain = dump_names.without_compression(file)
  local number, text = plain:gsub("^%d+%.", ""):match("^module_(%d+)%.(.*)%.txt$")
  if not number then
    return nil
  end
  local name = { file = file, stamp = file:match("^%d*"), number = tonumber(number), stage = "pass" }
  name.module, name.step, name.pipeline, name.pass, name.next_pass = split_pass(text)
  if not name.step then
    name.module, name.stage = split_stage(text)
  end
  name.module = name.module and name.module:gsub("%.cl_%d+$", "")
  return name.module and name
end

local STAGE_ORDER = { before = 1, pass = 2, after = 3 }

---@param a DumpName
---@param b DumpName
---@return boolean
local function in_compile_order(a, b)
  if a.number ~= b.number then
    return a.number < b.number
  elseif a.stage ~= b.stage then
    return STAGE_ORDER[a.stage] < STAGE_ORDER[b.stage]
  elseif a.step ~= b.step then
    return (a.step or 0) < (b.step or 0)
  end
  return a.file < b.file
end

---@param folder string
---@param file string
---@return string
function dump_names.join(folder, file)
  return folder:gsub("/+$", "") .. "/" .. file
end

---A folder's HLO dumps, in the order of compilation.
---@param folder string
---@return DumpName[]
function dump_names.list(folder)
  local dumps = {}
  for _, file in ipairs(require("native.fs").list(folder)) do
    local name = dump_names.parse(file)
    if name then
      name.path = dump_names.join(folder, file)
      dumps[#dumps + 1] = name
    end
  end
  table.sort(dumps, in_compile_order)
  return dumps
end

---XLA leaves the module's name out of just those file names that it would make too long. The header has it.
---@param dump DumpName with its path
function dump_names.complete(dump)
  if dump.module == "" then
    local start = require("native.fs").read_unpacked(dump.path, HEADER_BYTES) or ""
    dump.module = start:match("%f[%w]HloModule%s+%%?([^%s,]+)")
      or require("trouble").raise("%s:1:1: cannot read the `HloModule NAME` that starts a dump", dump.path)
  end
end

---Like `list`, and each has its module's name.
---@param folder string
---@return DumpName[]
function dump_names.list_complete(folder)
  local dumps = dump_names.list(folder)
  for _, dump in ipairs(dumps) do
    dump_names.complete(dump)
  end
  return dumps
end

return dump_names
