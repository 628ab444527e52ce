-- YAML as a tree whose nodes know their place.

local native = require("native.yaml")
local trouble = require("trouble")

local yaml = {}

local MAX_BYTES = 1 << 20
local MAX_DEPTH = 64
local MAX_NODES = 200000 -- an alias counts as all that it stands for

---@class YamlNode
---@field kind "scalar"|"list"|"mapping"|"null"
---@field file string
---@field line integer
---@field column integer
---@field text string? a scalar as written, without its quotes
---@field plain boolean? the scalar has no quotes, so it may be a number or a boolean
---@field items YamlNode[]? a list's
---@field keys YamlNode[]? a mapping's, in the file's order
---@field values table<string, YamlNode>? a mapping's

---@param node YamlNode
---@return string place `file:line:column`
function yaml.origin(node)
  return ("%s:%d:%d"):format(node.file, node.line, node.column)
end

---Raises a Trouble at the node's place.
---@param node YamlNode
---@param format string
---@param ... any
function yaml.refuse(node, format, ...)
  trouble.raise("%s: %s", yaml.origin(node), format:format(...))
end

---@class YamlReader
---@field file string
---@field text string
---@field next_event fun(): YamlEvent
---@field anchors table<string, {node: YamlNode, size: integer, height: integer}>
---@field nodes integer

local NULLS = { [""] = true, ["~"] = true, null = true, Null = true, NULL = true }

---libyaml's own words don't name what an editor does not show. It may notice only on the next line.
---@param text string
---@param line integer of the error
---@return string
local function invisible_cause(text, line)
  local number = 0
  for content in text:gmatch("[^\n]*") do
    number = number + 1
    if number == line and content:find("^ *\t") then
      return "; this line is indented with a tab, and others with spaces"
    elseif number >= line - 1 and number <= line and content:find("\u{A0}", 1, true) then
      return ("; line %d has a no-break space"):format(number)
    end
  end
  return ""
end

---A placeholder or a glob is YAML's own syntax, unless it is in quotes.
---@param event YamlEvent
---@return string
local function quoting_advice(event)
  local context = event.context or ""
  local applies = context:find("flow") or context:find("alias")
  return applies and "; a value that has `{` or `[` in it, or starts with `*`, needs quotes" or ""
end

---@param reader YamlReader
---@param event YamlEvent
local function refuse_syntax(reader, event)
  if event.offset then
    local before = reader.text:sub(1, event.offset)
    event.line = select(2, before:gsub("\n", "")) + 1
    event.column = before:reverse():find("\n", 1, true) or #before + 1
  end
  if ("\n" .. reader.text):find("\n<<<<<<< ", 1, true) then
    yaml.refuse(event, "the file has merge-conflict markers; resolve the conflict")
  end
  local context = event.context and " " .. event.context or ""
  local cause = invisible_cause(reader.text, event.line)
  yaml.refuse(event, "not valid YAML: %s%s%s", event.text, context, cause ~= "" and cause or quoting_advice(event))
end

---`<<: *base` adds the keys that the mapping lacks.
---@param node YamlNode
---@param merged YamlNode
local function merge_into(node, merged)
  for _, base in ipairs(merged.items or { merged }) do
    if base.kind ~= "mapping" then
      yaml.refuse(merged, "'<<' takes a mapping or a list of them")
    end
    for _, key in ipairs(base.keys) do
      if not node.values[key.text] then
        node.keys[#node.keys + 1], node.values[key.text] = key, base.values[key.text]
      end
    end
  end
end

---@param node YamlNode
---@param children YamlNode[] keys and values in turn
local function fill_mapping(node, children)
  local seen, merged = {}, nil
  node.keys, node.values = {}, {}
  for index = 1, #children, 2 do
    local key, value = children[index], children[index + 1]
    if not key.text then
      yaml.refuse(key, "a key must be text; put quotes around a value that starts with '{' or '['")
    elseif seen[key.text] then
      yaml.refuse(key, "key '%s' is given twice; the first is on line %d", key.text, seen[key.text].line)
    elseif key.plain and key.text == "<<" then
      merged = value
    else
      node.keys[#node.keys + 1], node.values[key.text] = key, value
    end
    seen[key.text] = key
  end
  if merged then
    merge_into(node, merged)
  end
end

local read_node

---@param reader YamlReader
---@param node YamlNode
---@param depth integer
---@return integer height
local function read_children(reader, node, depth)
  local children, height = {}, 0
  while true do
    local child, child_height = read_node(reader, depth)
    if not child then
      break
    end
    children[#children + 1], height = child, math.max(height, child_height)
  end
  if node.kind == "list" then
    node.items = children
  else
    fill_mapping(node, children)
  end
  return height + 1
end

---@param reader YamlReader
---@param event YamlEvent
---@param size integer
---@param depth integer
local function account(reader, event, size, depth)
  reader.nodes = reader.nodes + size
  if reader.nodes > MAX_NODES then
    yaml.refuse(event, "more than %d values, counting all that each alias stands for", MAX_NODES)
  elseif depth > MAX_DEPTH then
    yaml.refuse(event, "nested more than %d deep", MAX_DEPTH)
  end
end

---@param reader YamlReader
---@param depth integer
---@return YamlNode? node nil at the end of a list, a mapping or the text
---@return integer? height
function read_node(reader, depth)
  local node = reader.next_event()
  node.file = reader.file
  if node.kind == "end" then
    return nil
  elseif node.kind == "error" then
    refuse_syntax(reader, node)
  elseif node.kind == "alias" then
    local target = reader.anchors[node.anchor]
      or yaml.refuse(node, "no finished anchor is named '%s'; put quotes around text that starts with '*'", node.anchor)
    account(reader, node, target.size, depth + target.height)
    return target.node, target.height
  elseif node.tag and node.tag ~= "tag:yaml.org,2002:str" then
    yaml.refuse(node, "tags such as '%s' are not supported; put quotes around text that starts with '!'", node.tag)
  elseif node.text and node.text:find("\0", 1, true) then
    yaml.refuse(node, "text may not hold a zero byte")
  end
  local nodes_before = reader.nodes
  account(reader, node, 1 + #(node.text or "") // 64, depth)
  local height = node.text and 0 or read_children(reader, node, depth + 1)
  if node.plain and NULLS[node.text] then
    node.kind = "null"
  end
  if node.anchor then
    reader.anchors[node.anchor] = { node = node, size = reader.nodes - nodes_before, height = height }
  end
  return node, height
end

---@param text string
---@param file string
---@return YamlNode
local function read_document(text, file)
  local next_event, _ <close> = native.events(text)
  local reader = { file = file, text = text, next_event = next_event, anchors = {}, nodes = 0 }
  local root = read_node(reader, 0)
  local second = root and read_node(reader, 0)
  while second and second.kind == "null" do
    second = read_node(reader, 0)
  end
  if second then
    yaml.refuse(second, "a second YAML document starts here; a file holds one")
  end
  return root or { kind = "null", text = "", file = file, line = 1, column = 1 }
end

---YAML forbids tabs in indentation. They have one meaning as long as no other line is indented with spaces.
---@param text string
---@return string
local function without_indenting_tabs(text)
  local lines, spaces_indent = {}, text:find("\n +[^%s#]")
  for indent, rest in text:gmatch("([ \t]*)([^\n]*\n?)") do
    local unambiguous = not spaces_indent or not rest:find("^[^%s#]")
    lines[#lines + 1] = (unambiguous and indent:gsub("\t", "  ") or indent) .. rest:gsub("^%-\t", "- ")
  end
  return table.concat(lines)
end

---@param text string
---@param file string what errors call the text
---@return YamlNode root of kind `null` for an empty text
function yaml.parse(text, file)
  if #text > MAX_BYTES then
    trouble.raise("%s:1:1: a YAML file may have at most %d bytes", file, MAX_BYTES)
  elseif not text:find("\t", 1, true) then
    return read_document(text, file)
  end
  local valid, root = trouble.try(read_document, text, file)
  return valid and root or read_document(without_indenting_tabs(text), file)
end

---@param path string
---@return YamlNode
function yaml.read(path)
  return yaml.parse(require("native.fs").read(path, MAX_BYTES + 1), path)
end

return yaml
