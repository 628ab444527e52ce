-- From the matcher's entries to the changes of a report.

local entry_layout = require("compare.entry_layout")
local hlo = require("native.hlo")
local trouble = require("trouble")
local words = require("report.words")

local changes = {}

local MOST_OTHER_SOURCES = 3

---@class ChangeContext
---@field rules Rules
---@field parameters {a: table<integer, string>, b: table<integer, string>}

---@param binding RuleBinding
---@param raw RawField
---@return string[]?
local function describe(binding, raw)
  local given = hlo.guarded(binding.origin, binding.describe, raw.a_original, raw.b_original)
  local details, valid = {}, given == nil or type(given) == "table"
  for index = 1, given and valid and rawlen(given) or 0 do
    details[index] = rawget(given, index)
    valid = valid and type(details[index]) == "string"
  end
  if not valid then
    trouble.raise("%s: describe must return a list of strings, or nil", binding.origin)
  end
  return details[1] and details
end

---What a rule, or else we, can say in words of a field.
---@param raw RawField
---@param change RawChange
---@param context ChangeContext
---@return string[]?
local function details_of(raw, change, context)
  local binding = context.rules.bindings[raw.binding]
  if binding and binding.describe and raw.a_original and raw.b_original then
    return describe(binding, raw)
  end
  return change.kind == "module" and require("compare.donation").describe(raw, context.parameters) or nil
end

---Equal names and ids can mean different things on the two sides, and `x → x` would tell a reader nothing.
---@param raw FieldChange
---@param details string[]?
---@return FieldChange
local function field_of(raw, details)
  if not details and raw.a and raw.a == raw.b then
    details = { "stands for something else now, though both sides read " .. raw.a }
  end
  return { field = raw.field, a = raw.a, b = raw.b, details = details }
end

---@param name string
---@param items RawItems
---@return string? note
local function item_counts(name, items)
  if items.a_total ~= items.b_total then
    return ("%s had %s, and now has %d"):format(name, words.count(items.a_total, "item"), items.b_total)
  end
  return items.differing > #items and ("%d of the %d items of %s differ"):format(items.differing, items.a_total, name)
    or nil
end

---@param change RawChange
---@param context ChangeContext
---@param notes string[]
---@return FieldChange[]
local function fields_of(change, context, notes)
  local fields = {}
  for _, raw in ipairs(change.fields) do
    local details = details_of(raw, change, context)
    if raw.items and not details then
      for _, item in ipairs(raw.items) do
        fields[#fields + 1] = field_of(item, entry_layout.describe(item, context.parameters.b))
      end
      notes[#notes + 1] = item_counts(raw.field, raw.items)
    else
      fields[#fields + 1] = field_of(raw, details)
    end
  end
  return fields
end

---@param sources string[]
---@return string? note
local function other_sources(sources)
  local others, seen = {}, { [sources[1] or ""] = true }
  for _, source in ipairs(sources) do
    others[#others + 1] = not seen[source] and source:match("[^/]*$") or nil
    seen[source] = true
  end
  return others[1] and "also at " .. words.some(others, MOST_OTHER_SOURCES)
end

---@param raw RawChange
---@param notes string[]
local function add_notes(raw, notes)
  if raw.uncalled then
    notes[#notes + 1] = ("nothing calls computation %s"):format(raw.computation)
  end
  local inside = raw.exchanged and raw.downstream and raw.downstream[1]
  if inside and inside.kind == "modified" and inside.fields[1] and inside.sources and inside.sources[1] then
    notes[#notes + 1] = ("the callees differ in %s at %s"):format(inside.opcode, inside.sources[1]:match("[^/]*$"))
  end
  for _, field in ipairs(raw.fields) do
    if field.source and field.source ~= raw.sources[1] then
      notes[#notes + 1] = ("%s now comes from %s"):format(field.field, field.source:match("[^/]*$"))
    end
  end
  if raw.regrouped then
    notes[#notes + 1] = "the other side has these operations too, in other fusions"
  end
  if raw.other_ids then
    notes[#notes + 1] = "its id is shared with other instructions than before"
  end
  if raw.after or raw.before then
    notes[#notes + 1] = raw.after and "now runs after " .. raw.after or "now runs before " .. raw.before
  end
  notes[#notes + 1] = other_sources(raw.sources or {})
end

---@param raw RawChange
---@return {opcode: string, count: integer}[]?
local function opcodes_of(raw)
  if not raw.opcodes then
    return nil
  end
  table.sort(raw.opcodes, function(x, y)
    if (x.opcode == raw.opcode) ~= (y.opcode == raw.opcode) then
      return x.opcode == raw.opcode
    elseif x.weight ~= y.weight then
      return x.weight > y.weight
    end
    return x.count > y.count or (x.count == y.count and x.opcode < y.opcode)
  end)
  local opcodes = {}
  for index, part in ipairs(raw.opcodes) do
    opcodes[index] = { opcode = part.opcode, count = part.count }
  end
  return opcodes
end

---@param raws RawChange[]
---@param context ChangeContext
---@return Change[]
local function convert(raws, context)
  local list = {}
  for index, raw in ipairs(raws) do
    local notes = {}
    local fields = fields_of(raw, context, notes)
    add_notes(raw, notes)
    list[index] = {
      kind = raw.kind,
      count = raw.count,
      opcode = raw.opcode,
      contains = raw.contains,
      op_name = raw.op_name,
      source = raw.sources and raw.sources[1],
      callers = raw.callers and raw.callers[1] and raw.callers,
      computation = raw.computation,
      a = raw.a,
      b = raw.b,
      a_text = raw.a_text,
      b_text = raw.b_text,
      fields = fields,
      opcodes = opcodes_of(raw),
      notes = notes[1] and notes,
      lost_overlap = raw.overlap and { a = raw.overlap, b = 0 },
      downstream = raw.downstream and raw.downstream[1] and convert(raw.downstream, context),
      omitted = raw.more_downstream ~= 0 and raw.more_downstream or nil,
      graph = raw.graph,
    }
  end
  return list
end

---Sets a comparison's `changes` and `omitted`.
---@param comparison Comparison
---@param rules Rules
---@param result MatchResult
function changes.fill(comparison, rules, result)
  comparison.changes = convert(result.changes, { rules = rules, parameters = result.parameters })
  comparison.omitted = result.omitted > 0 and result.omitted or nil
end

return changes
