local escape = require("report.escape")
local merge = require("report.merge")
local outline = require("report.outline")
local output = require("report.output")
local read = require("report.read")

local EXIT_STATUS = { failed = 1, error = 2 }

---@param paths string[]
---@return Report
---@return string[] faults
local function read_merged(paths)
  local inputs = {}
  for index, path in ipairs(paths) do
    inputs[index] = { path = path, report = read(path) }
  end
  return merge(inputs)
end

---@type Command
return {
  about = "show a JSON report in another format, or merge the reports of shards",
  usage = "FILE.json...",
  operands = { min = 1 },
  options = output.options,
  examples = {
    "hlorules report check.json --report html=check.html",
    "hlorules report shard-*.json --format markdown",
  },
  run = function(invocation)
    -- An output may replace an input, so none is emptied until reading has failed.
    local succeeded, report, faults = pcall(read_merged, invocation.operands)
    if not succeeded then
      output.clear(invocation.options, invocation.project, invocation.operands)
      error(report, 0)
    end
    output.emit(report, invocation.options, invocation.project)
    for _, fault in ipairs(faults) do
      io.stderr:write("hlorules: ", escape.terminal(fault), "\n")
    end
    return EXIT_STATUS[outline.of(report).status] or 0
  end,
}
