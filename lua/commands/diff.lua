local host = require("native.host")
local modules = require("compare.modules")
local output = require("report.output")
local trouble = require("trouble")

---@param paths string[]
---@param options table<string, any>
---@return boolean are_folders
local function check_operands(paths, options)
  local folder, file, reads_input
  for _, path in ipairs(paths) do
    if path == "-" and reads_input then
      trouble.raise("hlorules diff: only one dump can come from standard input")
    end
    reads_input = reads_input or path == "-"
    if path ~= "-" and host.path_kind(path) == "folder" then
      folder = path
    else
      file = path
    end
  end
  if folder and file then
    local exists = file == "-" or host.path_kind(file)
    trouble.raise(exists and "%s: this is a dump, but %s is a folder" or "%s: no such folder", file, folder)
  elseif options.partial and (folder or #paths > 2 or options.explain) then
    trouble.raise("hlorules diff: --partial compares two dumps, and does not go with --explain")
  end
  return folder ~= nil
end

---@param rules Rules
---@param paths string[]
---@param are_folders boolean
---@param options CompareOptions
---@return DiffReport
local function compare(rules, paths, are_folders, options)
  local inputs = (are_folders and require("compare.folders") or modules).read(rules, paths, options)
  if #inputs > 2 then
    return require("compare.groups").compare(rules, inputs, options)
  end
  local compare_two = are_folders and require("compare.folders").compare or modules.compare_sides
  return compare_two(rules, inputs[1], inputs[2], options)
end

---@param invocation Invocation
---@return integer status
local function run(invocation)
  local options, project, paths = invocation.options, invocation.project, invocation.operands
  local are_folders = check_operands(paths, options)
  local quiet = options.quiet and #options.report == 0
  if not quiet then
    output.prepare(options, project, paths)
  end
  local profile = require("config.profile").load(project, options.profile)
  local rules = require("rules.load").compile(project, profile.rules)
  local report = compare(rules, paths, are_folders, {
    quiet = quiet,
    partial = options.partial,
    absorbed = options.explain and not quiet,
    keep_graphs = options.explain and not quiet and not are_folders and #paths == 2,
  })
  if not quiet then
    report.command, report.profile = "diff", profile.name
    output.emit(report, options, project)
  end
  return (report.verdict == "same" or report.verdict == "partial") and 0 or 1
end

---@type Command
return {
  about = "compare dumps or dump folders, and explain what differs",
  usage = "A B [C...]",
  operands = { min = 2 },
  options = {
    { name = "quiet", short = "q", about = "give only the exit status" },
    { name = "explain", about = "show which rule absorbed how many differences" },
    { name = "partial", about = "compare dumps that are cut off, as far as both go" },
    table.unpack(output.options),
  },
  examples = {
    "hlorules diff old.hlo new.hlo",
    "hlorules diff --report html=report.html dumps/old dumps/new",
    "hlorules diff rank0.hlo rank1.hlo rank2.hlo",
    "hlorules diff --partial reference_hlo_llama3_8b.txt whole.hlo",
  },
  run = run,
}
