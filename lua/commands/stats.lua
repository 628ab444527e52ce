-- `hlorules stats`: counts and costs of one dump.

local print = require("report.print")

---@param stats MeasuredCost
---@return {[1]: string, [2]: string}[] rows a label and its value
local function rows_of(stats)
  local words = require("report.words")
  local memory = ("%s (arguments %s, of which donated %s; outputs %s)"):format(
    words.bytes(stats.peak_memory),
    words.bytes(stats.argument_bytes),
    words.bytes(stats.donated_bytes),
    words.bytes(stats.output_bytes)
  )
  local rows = {
    { "FLOPs", words.number(stats.flops) },
    { "transcendentals", words.number(stats.transcendentals) },
    { "bytes accessed", words.bytes(stats.bytes_accessed) },
    { "peak memory", memory },
  }
  for _, name in ipairs({ "computations", "instructions", "fusions", "kernels", "copies", "loops" }) do
    rows[#rows + 1] = { name, tostring(stats[name]) }
  end
  for _, collective in ipairs(stats.collectives) do
    local runs = ("%.0f run%s"):format(collective.runs, collective.runs == 1 and "" or "s")
    rows[#rows + 1] = { collective.kind, ("%d (%s, %s)"):format(collective.count, runs, words.bytes(collective.bytes)) }
  end
  return rows
end

---@param invocation Invocation
---@return integer
local function run(invocation)
  local reading = { partial = invocation.options.partial, unmarked_entry = true }
  local module, summary = require("native.hlo").load(invocation.operands[1], reading)
  local stats = require("native.cost").measure(module)
  stats.module, stats.scheduled = summary.name, summary.scheduled
  if invocation.options.format == "json" then
    print.json(stats)
    return 0
  end
  print.line("%-20s %s", "module", summary.name)
  for _, row in ipairs(rows_of(stats)) do
    print.line("%-20s %s", row[1], row[2])
  end
  for _, note in ipairs(stats.notes) do
    print.line("note: %s", note)
  end
  return 0
end

---@type Command
return {
  about = "count a dump's instructions and estimate its cost",
  usage = "FILE",
  operands = { min = 1, max = 1 },
  options = {
    print.format_option,
    { name = "partial", about = "the dump may be cut off: count what is whole" },
  },
  examples = { "hlorules stats step.hlo", "hlorules stats --format json step.hlo" },
  run = run,
}
