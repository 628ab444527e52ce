local print = require("report.print")
local words = require("report.words")

local NAMES_SHOWN = 10

---@param file string
---@param problem VerifyError
---@return string
local function diagnostic(file, problem)
  local terminal = require("report.escape").terminal
  local subject = problem.instruction and ("%s %%%s"):format(problem.opcode, problem.instruction)
    or problem.computation and "computation %" .. problem.computation
    or "module"
  local first = terminal(("%s:%d:%d: %s: %s"):format(file, problem.line, problem.column, subject, problem.message))
  return first .. "\n" .. (problem.text and "    " .. terminal(problem.text) .. "\n" or "")
end

---@param unknown VerifyNovelty[]
---@return string
local function novelties(unknown)
  local names = {}
  for i, novelty in ipairs(unknown) do
    names[i] = ("%s %s (line %d)"):format(novelty.kind, novelty.name:sub(1, 80), novelty.line)
  end
  return #names > 0 and "; unknown: " .. words.some(names, NAMES_SHOWN) or ""
end

---@param report table
local function write_text(report)
  local diagnostics = {}
  for i, problem in ipairs(report.errors) do
    diagnostics[i] = diagnostic(report.file, problem)
  end
  io.stderr:write(table.concat(diagnostics))
  print.line(
    "%s: %s, %s%s%s",
    report.file,
    report.valid and "valid" or words.count(#report.errors, "error"),
    words.count(report.instructions, "instruction"),
    report.unverified > 0 and (", %d unverified"):format(report.unverified) or "",
    novelties(report.unknown)
  )
end

---@param path string
---@param options VerifyOptions
---@return table report
local function verified(path, options)
  local loaded, summary = require("native.hlo").load(path, { unmarked_entry = true })
  local module <close> = loaded
  local report = require("native.verify").run(module, options)
  report.file = path == "-" and "<stdin>" or path
  report.valid = #report.errors == 0
  report.instructions = summary.instructions
  return report
end

---Among several files, one that cannot be read does not keep the others from being checked.
---@param path string
---@param options VerifyOptions
---@return table report
local function verified_or_trouble(path, options)
  local ok, result = require("trouble").try(verified, path, options)
  if ok then
    return result
  end
  io.stderr:write(require("report.escape").terminal(result:match("[^\n]*")), "\n")
  return { file = path, valid = false, trouble = result }
end

---@param invocation Invocation
---@return integer status
local function run(invocation)
  local paths, options = invocation.operands, invocation.options
  local reports, status = {}, 0
  for i, path in ipairs(paths) do
    local report = (#paths == 1 and verified or verified_or_trouble)(path, options)
    status = math.max(status, report.trouble and 2 or report.valid and 0 or 1)
    if options.format == "json" then
      reports[i] = report
    elseif not report.trouble then
      write_text(report)
    end
  end
  if options.format == "json" then
    print.json(#paths == 1 and reports[1] or { valid = status == 0, files = reports })
  end
  return status
end

---@type Command
return {
  about = "check dumps against the rules of XLA's verifier",
  usage = "FILE...",
  operands = { min = 1 },
  options = {
    { name = "layout-sensitive", about = "layouts count too, as they do once XLA has assigned them" },
    { name = "allow-mixed-precision", about = "an operation may mix floating-point types" },
    {
      name = "replicas",
      value = "N",
      integer = { min = 1 },
      about = "the number of replicas; without it or with 1, as the header says",
    },
    {
      name = "partitions",
      value = "N",
      integer = { min = 1 },
      about = "the number of partitions; without it or with 1, as the header says",
    },
    print.format_option,
  },
  examples = {
    "hlorules verify module_0001.jit_step.before_optimizations.txt",
    "hlorules verify --layout-sensitive --partitions 8 module_0001.jit_step.cpu_after_optimizations.txt",
  },
  run = run,
}
