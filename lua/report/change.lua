-- One change in words, the same in every format.

local callee = require("report.callee")
local excerpt = require("report.excerpt")
local host = require("native.host")
local words = require("report.words")

local change_words = {}

local NAME_WIDTH = 40
local CALLERS_NAMED = 3

---A source from its installed package on, or else as short as it can be while it opens from the working folder.
---@param source string
---@param width number
---@return string
function change_words.source(source, width)
  local _, packages_end = source:find("^.*%f[%w]site%-packages/")
  packages_end = packages_end or select(2, source:find("^.*%f[%w]dist%-packages/"))
  local short = packages_end and source:sub(packages_end + 1) or words.path_within(host.working_folder(), source)
  return excerpt.tail(short or source, width)
end

---@param change Change
---@return string title such as `modified dot` or `added fusion (dot)`
function change_words.title(change)
  if change.kind == "module" then
    return "module header"
  end
  local title = change.kind .. " " .. excerpt.head(change.opcode or "instruction", NAME_WIDTH)
  local target = callee.name(change.opcode, change.b_text or change.a_text or "")
  if target then
    return title .. " " .. excerpt.head(target, NAME_WIDTH)
  end
  return change.contains and ("%s (%s)"):format(title, excerpt.head(change.contains, NAME_WIDTH)) or title
end

---@param source string
---@return string place `file:line` without the folders
local function file_and_line(source)
  return excerpt.tail(source, 2 * NAME_WIDTH):match("[^/]*$")
end

---A change in a few words, such as `added tanh at layers.py:131`.
---@param change Change
---@return string
function change_words.brief(change)
  local title = change_words.title(change)
  if change.source then
    return title .. " at " .. file_and_line(change.source)
  end
  local name = change.op_name or change.fields[1] and change.fields[1].field
  return name and ("%s, %s"):format(title, excerpt.tail(name, NAME_WIDTH)) or title
end

---The instructions, as the side that has them names them, and their computation.
---@param change Change
---@param limit number of names; with 1, the others are not counted either
---@param width number of the computation's name
---@return string?
function change_words.place(change, limit, width)
  local names = #change.b > 0 and change.b or change.a
  local computation = change.computation and excerpt.head(change.computation, width)
  if #names == 0 then
    return computation
  end
  return (limit == 1 and names[1] or words.some(names, limit)) .. (computation and " in " .. computation or "")
end

---A field's two values for reading: quoted strings lose the quotes and backslashes that HLO text needs.
---@param field FieldChange
---@return string? a
---@return string? b
function change_words.values(field)
  local a, b = field.a and field.a:match('^"(.+)"$'), field.b and field.b:match('^"(.+)"$')
  if not (a and b) then
    return field.a, field.b
  end
  a, b = a:gsub('\\"', '"'), (b:gsub('\\"', '"'))
  if a == b then
    return field.a, field.b
  end
  return a, b
end

---A change's first field in a few words, such as `shape: f32[8] → bf16[8]`.
---@param change Change
---@param width integer of each value
---@return string?
function change_words.preview(change, width)
  local field = change.fields[1]
  local name = field and excerpt.tail(field.field, NAME_WIDTH)
  if not (field and field.a and field.b) or field.details then
    return name
  end
  local old, new = change_words.values(field)
  local a, b = excerpt.contrast(old, new, width)
  return ("%s: %s%s%s → %s%s%s"):format(name, a.before, a.differs, a.after, b.before, b.differs, b.after)
end

---The sentences that go with a change.
---@param change Change
---@param limit number of items in a sentence
---@return string[]
function change_words.notes(change, limit)
  local notes = {}
  local overlap, opcodes = change.lost_overlap, change.opcodes or {}
  local callers = excerpt.first(change.callers, CALLERS_NAMED)
  for index, caller in ipairs(callers) do
    callers[index] = file_and_line(caller)
  end
  notes[1] = callers[1] and "called from " .. table.concat(callers, " < ")
  if overlap then
    notes[#notes + 1] = ("lost overlap: %s ran between start and done, now %d"):format(
      words.count(overlap.a, "instruction"),
      overlap.b
    )
  end
  if #opcodes > 1 or (opcodes[1] and opcodes[1].count > 1) then
    local parts = words.tally(opcodes, function(part)
      return part.opcode, part.count
    end)
    notes[#notes + 1] = "made of " .. words.some(parts, limit)
  end
  local given = change.notes or {}
  return table.move(given, 1, #given, #notes + 1, notes)
end

---What follows from a change, in one sentence.
---@param change Change
---@param limit number of opcodes
---@return string?
function change_words.downstream(change, limit)
  local total = change.omitted or 0
  local parts = words.tally(change.downstream or {}, function(follower)
    total = total + follower.count
    return follower.opcode or "module header", follower.count
  end)
  local named, left = excerpt.first(parts, limit)
  named[#named + 1] = (left > 0 or change.omitted) and "…" or nil
  return total > 0 and ("%s downstream: %s"):format(words.count(total, "change"), table.concat(named, ", ")) or nil
end

return change_words
