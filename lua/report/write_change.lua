-- A change as lines of text.

local change_words = require("report.change")
local excerpt = require("report.excerpt")

local write = {}

local KIND_STYLES = { added = "passed", removed = "failed" }
local WIRING = { operand = true, parameter_number = true, index = true, root = true, calls = true }
local PLUMBING = { parameter = true, tuple = true, ["get-tuple-element"] = true }
local ONE_LINE = 80
local COMPUTATION_WIDTH = 24
local OP_NAME_ROOM = 50
local OPCODES_NAMED = 5

---@param contrast Contrast
---@param style "old"|"new"
---@return Span ...
local function contrast_spans(contrast, style)
  return { contrast.before, style }, { contrast.differs, style .. "_differs" }, { contrast.after, style }
end

---@param page Page
---@param texts string[]?
---@param prefix string?
function write.sentences(page, texts, prefix)
  local shown, left = excerpt.first(texts, page.limits.items + 1)
  for _, text in ipairs(shown) do
    page:add(prefix and { prefix, "reported" }, excerpt.head(text, page.limits.width * 3))
  end
  page:add_more(left, "line")
end

---@param page Page
---@param field FieldChange
local function write_field(page, field)
  local width = page.limits.width
  local name = excerpt.tail(field.field, width) .. ": "
  local old, new = change_words.values(field)
  if #(field.details or {}) > 0 then
    page:add(name, excerpt.head(field.details[1], width * 2))
    write.sentences(page:indented(2), table.move(field.details, 2, #field.details, 1, {}))
  elseif not (field.a and field.b) then
    local sign, style = field.a and "- " or "+ ", field.a and "old" or "new"
    page:add({ sign .. name .. excerpt.head(field.a or field.b or "", page:room(#name + 3)), style })
  elseif #name + #old + #new <= ONE_LINE then
    local a, b = excerpt.contrast(old, new, width)
    local spans = { contrast_spans(a, "old") }
    page:add(name, spans[1], spans[2], spans[3], " → ", contrast_spans(b, "new"))
  else
    local a, b = excerpt.contrast(old, new, page:room(#name + 4))
    page:add({ "- " .. name, "old" }, contrast_spans(a, "old"))
    page:add({ "+ " .. name, "new" }, contrast_spans(b, "new"))
  end
end

---@param page Page
---@param fields FieldChange[]?
function write.fields(page, fields)
  local shown, left = excerpt.first(fields, page.limits.items)
  for _, field in ipairs(shown) do
    write_field(page, field)
  end
  page:add_more(left, "field")
end

---Where no field says what changed, the instruction's own text does.
---@param page Page
---@param change Change
local function write_instructions(page, change)
  local limits = page.limits
  if not limits.full and change.kind ~= "added" and change.kind ~= "removed" then
    return
  end
  for _, side in ipairs({ { change.a_text, "- ", "old" }, { change.b_text, "+ ", "new" } }) do
    for _, line in ipairs(side[1] and excerpt.first(excerpt.lines(side[1]), limits.full and math.huge or 1) or {}) do
      page:add({ side[2] .. excerpt.head(line, page:room(3)), side[3] })
    end
  end
end

---The first follower in which a short value changed, which often shows the edit best.
---@param change Change
---@return Change?
local function telling_follower(change)
  for _, follower in ipairs(change.downstream or {}) do
    local field = follower.fields[1]
    local is_wiring = PLUMBING[follower.opcode] or field and WIRING[field.field:match("^[^.]*")]
    if field and field.a and field.b and not (is_wiring or field.details) and #field.a + #field.b <= ONE_LINE then
      return follower
    end
  end
  return nil
end

---@param page Page
---@param change Change
local function write_downstream(page, change)
  local count = change_words.downstream(change, OPCODES_NAMED)
  if not count then
    return
  end
  page:add(excerpt.head(count, page:room(1)))
  local example = not page.limits.full and telling_follower(change)
  if example then
    local text = ("such as %s, %s"):format(example.opcode or "the header", change_words.preview(example, ONE_LINE))
    page:indented(2):add(excerpt.head(text, page.limits.width * 2))
  end
end

---@param page Page
---@param change Change
---@param number string such as `1.`
function write.change(page, change, number)
  local limits = page.limits
  local source = change.source and change_words.source(change.source, limits.width)
  page:add(
    number .. " ",
    { change_words.title(change), KIND_STYLES[change.kind] or "strong" },
    change.count > 1 and { " ×" .. change.count, "strong" },
    source and " at ",
    source and { source, "source" }
  )
  local body = page:indented(#number + 1)
  local place = limits.full and change_words.place(change, math.huge, math.huge)
    or change_words.place(change, 1, COMPUTATION_WIDTH)
  place = place and excerpt.head(place, body:room(math.min(#(change.op_name or ""), OP_NAME_ROOM) + 10))
  local op_name = change.op_name and excerpt.tail(change.op_name, body:room(#(place or "") + 8))
  if place or op_name then
    body:add({ (place or "") .. (place and op_name and ", from " or "") .. (op_name or ""), "faint" })
  end
  write.fields(body, change.fields)
  write_instructions(body, change)
  write.sentences(body, change_words.notes(change, limits.full and math.huge or OPCODES_NAMED))
  write_downstream(body, change)
  for index, follower in ipairs(limits.full and change.downstream or {}) do
    write.change(body, follower, ("%s%d."):format(number, index))
  end
end

return write
