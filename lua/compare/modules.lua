-- Comparing two dumps. The verdict comes from their hashes alone; graphs are loaded only to explain it.

local hlo = require("native.hlo")
local host = require("native.host")

local modules = {}

---@class CompareOptions
---@field quiet boolean? only the verdict is wanted
---@field partial boolean? the dumps may be cut off
---@field absorbed boolean? count the differences that each rule absorbed
---@field keep_graphs boolean? each is sure to be needed, so the sources are not streamed first

---A dump that has been read.
---@class Side
---@field source Source
---@field name string as reports give it
---@field summary Summary
---@field module Module? the graph, where it is sure to be needed or the source can be read only once

---@param source Source
---@return boolean
local function reads_once(source)
  return type(source) == "string"
    and (source == "-" or source:find("^/dev/") ~= nil or host.path_kind(source) == "other")
end

---@param rules Rules
---@param sources Source[]
---@param options CompareOptions
---@return Side[]
function modules.read(rules, sources, options)
  local sides, streamed, streamed_sources = {}, {}, {}
  local graphs, summaries = {}, {}
  if options.keep_graphs then
    graphs, summaries = hlo.load_all(sources, { rules = rules.set })
  end
  for index, source in ipairs(sources) do
    local side = { source = source, name = source.name or source }
    if graphs[index] then
      side.module, side.summary = graphs[index], summaries[index]
    elseif options.partial or (not options.quiet and reads_once(source)) then
      side.module, side.summary = hlo.load(source, { rules = rules.set, partial = options.partial })
    else
      table.insert(streamed, side)
      table.insert(streamed_sources, source)
    end
    sides[index] = side
  end
  for index, summary in ipairs(hlo.summarize(rules.set, streamed_sources)) do
    streamed[index].summary = summary
  end
  return sides
end

---@param sides Side[]
---@param key "unseen"|"notes"
---@return string[] sentences each once
local function remarks(sides, key)
  local all, seen = {}, {}
  for _, side in ipairs(sides) do
    for _, sentence in ipairs(side.summary[key]) do
      all[#all + 1] = not seen[sentence] and sentence or nil
      seen[sentence] = true
    end
  end
  return all
end

---@param sides Side[]
---@return string[]
function modules.unseen(sides)
  return remarks(sides, "unseen")
end

---@param rules Rules
---@param a Side
---@param b Side
---@return Module old
---@return Module new
local function graphs_of(rules, a, b)
  local sources = {}
  for _, side in ipairs({ a, b }) do
    sources[#sources + 1] = not side.module and side.source or nil
  end
  local loaded = hlo.load_all(sources, { rules = rules.set })
  return a.module or loaded[1], b.module or loaded[#loaded]
end

local ONE_IS_COMPACT = "only the %s dump has operands like %%t#0, which hide unused get-tuple-elements and attributes"
-- The verdict stands even if the matcher can't say why.
local UNPLACED = "no single instruction shows the difference; compare what `hlorules normalize` prints"

---@param comparison Comparison
---@param rules Rules
---@param a Side
---@param b Side
---@param options CompareOptions
local function explain(comparison, rules, a, b, options)
  local old, new = graphs_of(rules, a, b)
  -- The collector does not know how large a graph is, so those that were loaded here are released at once.
  local _ <close> = not a.module and old
  local _ <close> = not b.module and new
  comparison.absorbed = options.absorbed and require("rules.explain").absorbed(rules, old, new) or nil
  if comparison.verdict == "same" then
    return
  end
  if a.summary.compact ~= b.summary.compact then
    table.insert(comparison.notes, ONE_IS_COMPACT:format(a.summary.compact and "old" or "new"))
  end
  local result = require("native.match").changes(old, new)
  require("compare.changes").fill(comparison, rules, result)
  comparison.instructions = { a = a.summary.instructions, b = b.summary.instructions, paired = result.paired }
  comparison.changes[1] = comparison.changes[1]
    or { kind = "module", count = 1, a = {}, b = {}, fields = {}, notes = { UNPLACED } }
  local cost = require("native.cost")
  comparison.cost = { a = cost.measure(old), b = cost.measure(new) }
end

---@param comparison Comparison
---@param rules Rules
---@param a Side
---@param b Side
local function compare_prefixes(comparison, rules, a, b)
  local coverage = {
    total_computations = math.max(a.summary.computations, b.summary.computations),
    total_instructions = math.max(a.summary.instructions, b.summary.instructions),
  }
  comparison.coverage = coverage
  if comparison.verdict == "same" then
    comparison.verdict = "partial"
    coverage.computations, coverage.instructions = a.summary.computations, a.summary.instructions
    return
  end
  local result = require("native.match").changes(a.module, b.module, true)
  coverage.computations, coverage.instructions = result.computations, result.instructions
  require("compare.changes").fill(comparison, rules, result)
  if result.drifted then
    table.insert(comparison.notes, ("the files drift apart at %s; the rest is not compared"):format(result.drifted))
  end
  comparison.verdict = "partial"
  for _, change in ipairs(comparison.changes) do
    comparison.verdict = change.kind == "moved" and comparison.verdict ~= "changed" and "schedule" or "changed"
  end
end

---@param a Summary
---@param b Summary
---@return Verdict
function modules.verdict(a, b)
  return a.hash == b.hash and "same" or a.graph_hash == b.graph_hash and "schedule" or "changed"
end

---@param rules Rules
---@param a Side
---@param b Side
---@param options CompareOptions as they were when the sides were read
---@return Comparison
function modules.compare_sides(rules, a, b, options)
  local comparison = {
    verdict = modules.verdict(a.summary, b.summary),
    a = a.name,
    b = b.name,
    module = b.summary.name,
    changes = {},
    unseen = modules.unseen({ a, b }),
    notes = remarks({ a, b }, "notes"),
  }
  if options.partial then
    compare_prefixes(comparison, rules, a, b)
  elseif options.absorbed or comparison.verdict ~= "same" and not options.quiet then
    explain(comparison, rules, a, b, options)
  end
  return comparison
end

---@param rules Rules
---@param source_a Source
---@param source_b Source
---@param options CompareOptions?
---@return Comparison
function modules.compare(rules, source_a, source_b, options)
  options = options or {}
  local sides = modules.read(rules, { source_a, source_b }, options)
  return modules.compare_sides(rules, sides[1], sides[2], options)
end

return modules
