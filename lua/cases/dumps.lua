-- From a dump folder to the programs that a case checks.

local dump_names = require("compare.dump_names")
local glob = require("config.glob")
local hlo = require("native.hlo")
local modules = require("compare.modules")
local schema = require("config.schema")
local stages = require("config.stages")
local trouble = require("trouble")

local dumps = {}

local ONLY_LOWERED = "a function leaves a dump when it is called or compiled, not when it is only lowered"
local NOTHING_DUMPED = "the command compiled nothing with XLA, or it replaced XLA_FLAGS instead of adding to them\n"
  .. ONLY_LOWERED

---The dumps of one compile of one module.
---@class Compilation
---@field module string
---@field files DumpName[] in order

---One module at one stage.
---@class Program: Side
---@field module_name string
---@field stage string
---@field compilation Compilation
---@field twins Program[] later compiles of that name which gave the same program

---@param folder string
---@return Compilation[]
local function list_compilations(folder)
  local compilations, by_key = {}, {}
  for _, file in ipairs(dump_names.list_complete(folder)) do
    local key = file.stamp .. " " .. file.number .. " " .. file.module
    if not by_key[key] then
      by_key[key] = { module = file.module, files = {} }
      compilations[#compilations + 1] = by_key[key]
    end
    table.insert(by_key[key].files, file)
  end
  return compilations
end

---@param file DumpName
---@param side "before"|"after"
---@param pass string
---@return boolean
local function borders(file, side, pass)
  -- The dumps that a pass makes of its own steps name no next pass.
  return file.next_pass ~= nil and (side == "after" and file.pass or file.next_pass) == pass
end

---@param compilation Compilation
---@param stage string
---@return string[] paths more than one only where several backends dumped into the folder
function dumps.paths_at(compilation, stage)
  local side, pass = stages.split(stage)
  local paths = {}
  for _, file in ipairs(compilation.files) do
    if pass and borders(file, side, pass) then
      paths[1] = side == "before" and paths[1] or file.path
    elseif not pass and file.stage == side then
      paths[#paths + 1] = file.path
    end
  end
  return paths
end

---@param rules Rules
---@param compilation Compilation
---@param pass string
---@return boolean changed whether any run of the pass changed the program
function dumps.pass_changed(rules, compilation, pass)
  local entering, previous
  for _, file in ipairs(compilation.files) do
    if borders(file, "after", pass) then
      local input = entering or previous or trouble.raise("%s: no dump shows what entered this pass", file.path)
      local summaries = hlo.summarize(rules.set, { input, file.path })
      if summaries[1].hash ~= summaries[2].hash then
        return true
      end
      entering = nil
    end
    entering = borders(file, "before", pass) and file.path or entering
    previous = file.pipeline ~= pass and file.path or previous
  end
  return false
end

---@param case Case
---@param compilations Compilation[]
---@return Compilation[] matching
---@return string[] complaints about globs that match nothing
local function match_modules(case, compilations)
  local matching, complaints, names = {}, {}, {}
  for _, compilation in ipairs(compilations) do
    names[compilation.module] = true
    matching[#matching + 1] = glob.first_match(case.modules, compilation.module) and compilation or nil
  end
  names = schema.sorted_keys(names)
  for _, pattern in ipairs(case.modules) do
    if not glob.matches_any(pattern, names) then
      local message = "no dump: no module matches '%s' of %s%s\nthe modules are %s\n" .. ONLY_LOWERED
      local listed = require("report.words").some(names, 12)
      complaints[#complaints + 1] = message:format(pattern, case.file, trouble.nearest(pattern, names), listed)
    end
  end
  return matching, complaints
end

---@param name string
---@param stage string
---@return string
local function missing_stage(name, stage)
  local side, pass = stages.split(stage)
  local cause = pass and ("no pass named '%s' ran on it"):format(pass)
    or side == "before" and "an executable from a compilation cache has none, so the command must not enable one"
    or "the command must compile it, or the stage be `off`"
  return ("no dump of %s at stage %s: %s"):format(name, stage, cause)
end

---A backend may give a module another number as it compiles it. Where it does not, each compile needs both ends.
---@param compilations Compilation[]
---@return table<string, boolean> names of modules
local function dumped_whole(compilations)
  local names = {}
  for _, each in ipairs(compilations) do
    local whole = dumps.paths_at(each, "before")[1] and dumps.paths_at(each, "after")[1]
    names[each.module] = names[each.module] or whole ~= nil
  end
  return names
end

---@param compilations Compilation[]
---@param stage_names string[]
---@param complaints string[] is added to
---@return Program[] programs not read yet
local function find_programs(compilations, stage_names, complaints)
  local programs, whole = {}, dumped_whole(compilations)
  for _, stage in ipairs(stage_names) do
    local dumped, lacking, is_end = {}, {}, not select(2, stages.split(stage))
    for _, compilation in ipairs(compilations) do
      local name, paths = compilation.module, dumps.paths_at(compilation, stage)
      dumped[name], lacking[name] = dumped[name] or false, lacking[name] or is_end and whole[name] and #paths == 0
      for _, path in ipairs(paths) do
        local program = { source = path, module_name = name, stage = stage, compilation = compilation, twins = {} }
        programs[#programs + 1], dumped[name] = program, true
      end
    end
    for _, name in ipairs(schema.sorted_keys(dumped)) do
      complaints[#complaints + 1] = (lacking[name] or not dumped[name]) and missing_stage(name, stage) or nil
    end
  end
  return programs
end

---Reads dumps or references, and gives each its `name` and `summary`.
---@param rules Rules
---@param sides {source: string}[]
function dumps.read(rules, sides)
  local sources = {}
  for index, side in ipairs(sides) do
    sources[index] = side.source
  end
  for index, side in ipairs(modules.read(rules, sources, { quiet = true })) do
    if not side.summary.has_entry then
      trouble.raise("%s:1:1: no computation is marked ENTRY, so the file is cut off", side.name)
    end
    sides[index].name, sides[index].summary = side.name, side.summary
  end
end

---@param programs Program[]
---@return Program[]
local function distinct(programs)
  local firsts, seen = {}, {}
  for _, program in ipairs(programs) do
    local key = ("%s %s %s"):format(program.summary.hash, program.stage, program.module_name)
    table.insert(seen[key] and seen[key].twins or firsts, program)
    seen[key] = seen[key] or program
  end
  return firsts
end

---@param rules Rules
---@param task Task
---@param folder string
---@return Program[] programs distinct, by stage and then in the order of compilation
---@return string[] complaints about what is missing; with any, there are no programs
function dumps.collect(rules, task, folder)
  local compilations = list_compilations(folder)
  if #compilations == 0 then
    return {}, { "no dump: " .. (task.recorded and folder .. " has none" or NOTHING_DUMPED) }
  end
  local matching, complaints = match_modules(task.case, compilations)
  local programs = find_programs(matching, task.plan.stages, complaints)
  if #complaints > 0 then
    return {}, complaints
  end
  dumps.read(rules, programs)
  return distinct(programs), complaints
end

return dumps
