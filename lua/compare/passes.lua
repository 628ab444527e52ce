-- The first compiler pass after which two runs differ.
--
-- XLA writes no file for a pass that changed nothing or did not run, so the runs' files don't line up. Each run
-- is read as the sequence of distinct states that a module went through, and the sequences are compared.

local dump_names = require("compare.dump_names")
local folders = require("compare.folders")
local modules = require("compare.modules")
local pair_by = require("lib.pair_by")
local trees = require("compare.trees")
local trouble = require("trouble")

local passes = {}

---One compilation of one module.
---@class Run
---@field key string the module's name, after its subfolder
---@field dumps DumpName[] in order
---@field sides Side[] those that have been read, by place

---@param folder string
---@param dumps (DumpName|Found)[]
---@param only string? a module's name
---@return Run[]
local function list_runs(folder, dumps, only)
  local runs, by_id, has_passes = {}, {}, false
  for _, dump in ipairs(dumps) do
    -- Each process counts its modules from 0.
    local id = ("%s%s.%s.%s"):format(dump.path:match("^.*/"), dump.stamp, dump.number, dump.module)
    if not only or dump.module == only then
      if not by_id[id] then
        by_id[id] = { key = dump.place .. dump.module, dumps = {}, sides = {} }
        runs[#runs + 1] = by_id[id]
      end
      table.insert(by_id[id].dumps, dump)
      has_passes = has_passes or dump.stage == "pass"
    end
  end
  if not has_passes then
    local subject = only and " of " .. only or ""
    trouble.raise("%s: no per-pass dumps%s here; compile with --xla_dump_hlo_pass_re='.*'", folder, subject)
  end
  return runs
end

---@param rules Rules
---@param run Run
---@param place integer
---@return Side
local function side_at(rules, run, place)
  run.sides[place] = run.sides[place] or modules.read(rules, { run.dumps[place].path }, {})[1]
  return run.sides[place]
end

---@param rules Rules
---@param run Run
---@param place integer
---@return integer? place of the next dump that holds another program
local function next_state(rules, run, place)
  local hash = side_at(rules, run, place).summary.hash
  for later = place + 1, #run.dumps do
    if side_at(rules, run, later).summary.hash ~= hash then
      return later
    end
  end
  return nil
end

---@param dump DumpName
---@return string
local function pass_name(dump)
  if dump.stage ~= "pass" then
    return dump.stage .. "_optimizations"
  end
  return dump.pass == "pipeline-start" and "start of " .. dump.pipeline or dump.pass
end

---@param dump DumpName
---@return string
local function step_key(dump)
  return (dump.pipeline or "") .. "\0" .. pass_name(dump)
end

---Whether the run's names show that it comes to the other run's dump only after its own at `place`.
---@param run Run
---@param place integer
---@param other DumpName
---@return boolean
local function comes_later(run, place, other)
  for later = place, #run.dumps do
    local dump = run.dumps[later]
    if dump.pipeline == other.pipeline and dump.next_pass == other.pass and other.pass then
      return true
    elseif later > place and step_key(dump) == step_key(other) then
      return true
    end
  end
  return false
end

---How many dumps lie between a run's last agreed state and its next, that the other run has only after its next.
---One that the other run never has, such as the start of a disabled pipeline, says nothing of who is ahead.
---@param run Run
---@param from integer
---@param to integer
---@param other Run
---@param other_from integer
---@param other_to integer
---@return integer
local function lead_over(run, from, to, other, other_from, other_to)
  local shared, later, lead = {}, {}, 0
  for place = other_to, #other.dumps do
    later[step_key(other.dumps[place])] = true
  end
  for place = other_from + 1, other_to - 1 do
    local key = step_key(other.dumps[place])
    shared[key] = (shared[key] or 0) + 1
  end
  for place = from + 1, to - 1 do
    local key = step_key(run.dumps[place])
    shared[key] = (shared[key] or 0) - 1
    lead = lead + (shared[key] < 0 and later[key] and 1 or 0)
  end
  return lead
end

---@class Parting
---@field a integer the place in each run of its state once the pass has run
---@field b integer
---@field pass DumpName
---@field last_same DumpName?
---@field alone "a"|"b"|nil the one run that the pass changed
---@field rival DumpName? the other run's next pass, where the names can't tell which of the two comes first

---Both runs leave their last agreed states `i` and `j`, for different ones. Finds whose pass is the earlier.
---@param a Run
---@param i integer
---@param next_i integer?
---@param b Run
---@param j integer
---@param next_j integer?
---@return Parting
local function blame(a, i, next_i, b, j, next_j)
  local by_a = next_i and { a = next_i, b = j, pass = a.dumps[next_i], last_same = a.dumps[next_i - 1], alone = "a" }
  local by_b = next_j and { a = i, b = next_j, pass = b.dumps[next_j], last_same = b.dumps[next_j - 1], alone = "b" }
  if not (by_a and by_b) then
    return by_a or by_b
  end
  local ahead = lead_over(a, i, next_i, b, j, next_j) - lead_over(b, j, next_j, a, i, next_i)
  if ahead ~= 0 then
    return ahead < 0 and by_a or by_b
  elseif step_key(by_a.pass) == step_key(by_b.pass) then
    by_a.b, by_a.alone = next_j, nil
    return by_a
  end
  local a_first, b_first = comes_later(a, next_i, by_b.pass), comes_later(b, next_j, by_a.pass)
  if a_first == b_first then
    a_first, b_first = by_a.pass.next_pass == by_b.pass.pass, by_b.pass.next_pass == by_a.pass.pass
  end
  by_a.rival = a_first == b_first and by_b.pass or nil
  return b_first and not a_first and by_b or by_a
end

---@param rules Rules
---@param a Run
---@param b Run
---@return Parting?
local function find_parting(rules, a, b)
  local i, j = 1, 1
  if side_at(rules, a, i).summary.hash ~= side_at(rules, b, j).summary.hash then
    return { a = i, b = j, pass = a.dumps[i] }
  end
  while true do
    local next_i, next_j = next_state(rules, a, i), next_state(rules, b, j)
    if not (next_i or next_j) then
      return nil
    elseif not (next_i and next_j) or a.sides[next_i].summary.hash ~= b.sides[next_j].summary.hash then
      return blame(a, i, next_i, b, j, next_j)
    end
    i, j = next_i, next_j
  end
end

---@param rules Rules
---@param a Run
---@param b Run
---@param parting Parting
---@return DiffReport
local function explain(rules, a, b, parting)
  local report = modules.compare_sides(rules, a.sides[parting.a], b.sides[parting.b], {})
  report.pass, report.last_same = pass_name(parting.pass), parting.last_same and pass_name(parting.last_same)
  if parting.alone then
    local note = "in the %s run, %s changed nothing here or did not run"
    table.insert(report.notes, note:format(parting.alone == "a" and "new" or "old", report.pass))
  end
  if parting.rival then
    local note = "the other run's next change is by %s; the file names don't show which of the two passes runs first"
    table.insert(report.notes, note:format(pass_name(parting.rival)))
  end
  if side_at(rules, a, #a.dumps).summary.hash == side_at(rules, b, #b.dumps).summary.hash then
    table.insert(report.notes, "later passes make the two runs agree again")
  end
  return report
end

---@param rules Rules
---@param a Run[]
---@param b Run[]
---@return table<Run, Run> partners
local function pair_runs(rules, a, b)
  local partners = {}
  pair_by(a, b, function(run)
    return run.key .. "\0" .. side_at(rules, run, 1).summary.hash
  end, partners)
  pair_by(a, b, function(run)
    return run.key
  end, partners)
  return partners
end

---Explains the first module that differs, and names the pass of each further one.
---@param rules Rules
---@param folder_a string
---@param folder_b string
---@param only string? the one module to look at
---@return DiffReport
function passes.bisect(rules, folder_a, folder_b, only)
  local dumps = trees.gather({ folder_a, folder_b }, dump_names.list_complete)
  local a, b = list_runs(folder_a, dumps[1], only), list_runs(folder_b, dumps[2], only)
  local partners, report, last_sides = pair_runs(rules, a, b), nil, {}
  for _, run in ipairs(a) do
    local parting = partners[run] and find_parting(rules, run, partners[run])
    if parting and report then
      table.insert(report.notes, ("%s differs too, first after %s"):format(run.key, pass_name(parting.pass)))
    elseif parting then
      report = explain(rules, run, partners[run], parting)
    end
    last_sides[#last_sides + 1] = run.sides[#run.dumps]
  end
  report = report or { verdict = "same", a = folder_a, b = folder_b, changes = {}, unseen = modules.unseen(last_sides) }
  report.only_a, report.only_b = folders.unpaired(a, partners), folders.unpaired(b, partners)
  report.verdict = (report.only_a[1] or report.only_b[1]) and "changed" or report.verdict
  return report
end

return passes
