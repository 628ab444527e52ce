-- A dump's text as a reference has it: the same program, with none of the machine's paths.

local bytes = require("native.bytes")
local escapes = require("lib.escapes")
local hlo = require("native.hlo")
local lpeg = require("lpeg")
local paths = require("refs.paths")
local trouble = require("trouble")

local portable = {}

local MAX_FOLDERS = 32
local MAX_TRIALS = 32 -- each reads the whole dump
local BYTE_ORDER_MARK = "\239\187\191"

local P, S, R, C, Cp = lpeg.P, lpeg.S, lpeg.R, lpeg.C, lpeg.Cp
local BLANKS = S(" \t\r\n") ^ 0
local STRING = '"' * Cp() * C(((1 - S('"\\')) ^ 1 + "\\" * P(1)) ^ 0) * Cp() * '"'
local ROW = BLANKS * R("09") ^ 1 * BLANKS * STRING
-- After a name or a closing bracket, a slash only parts the scopes of an `op_name`.
local PATH_START = lpeg.B(S(" =:,;@([{<\"'")) + lpeg.B("://") + lpeg.B("\\" * S("nt"))
local REST_OF_PATH = (1 - S(" \t\r\n\"'\\,:;()[]<>{}") + "\\" * R("03") * R("07") * R("07")) ^ 0

---Shortens the paths that `pattern` finds where `key` starts.
---@param text string
---@param key string
---@param pattern userdata captures where a path starts, the path, and where it ends
---@param shorten fun(path: string): string
---@param repeats boolean? the pattern may match again right after the closing quote, as a table's rows do
---@return string
local function rewrite_paths(text, key, pattern, shorten, repeats)
  local parts, copied, position = {}, 1, bytes.find(text, key)
  while position do
    local first, path, stop = pattern:match(text, position)
    if first then
      local size = #parts
      parts[size + 1], parts[size + 2], copied = text:sub(copied, first - 1), shorten(path), stop
    end
    position = first and repeats and stop + 1 or bytes.find(text, key, stop or position + 1)
  end
  return parts[1] and table.concat(parts) .. text:sub(copied) or text
end

---@param project Project
---@return fun(path: string): string shorten takes and gives paths with the dump's escapes
---@return table<string, boolean> folders the machine's, near the top of the paths that were shortened
local function path_shortener(project)
  local shortener, shortened, folders = paths.new(project), {}, { ["/home/"] = true, ["/Users/"] = true }
  for _, folder in ipairs({ require("native.fs").real_path(project.root or "."), os.getenv("HOME") }) do
    folders[escapes.to_c(folder) .. "/"] = #folder > 1 or nil
  end
  ---@param escaped string
  ---@return string
  local function shorten(escaped)
    if not shortened[escaped] then
      local path = escapes.from_c(escaped)
      local short, top = shortener:path(path), escaped:match("^/[^/]+/[^/]+/")
      shortened[escaped] = short == path and escaped or escapes.to_c(short)
      if top then
        folders[top] = true
      end
    end
    return shortened[escaped]
  end
  return shorten, folders
end

---Paths also turn up in names, such as a callback's `op_name`, and in the modules that a header can quote.
---@param text string
---@param folders string[] sorted
---@param shorten fun(path: string): string
---@return string
local function rewrite_mentions(text, folders, shorten)
  for index = #folders, 1, -1 do
    text = rewrite_paths(text, folders[index], PATH_START * Cp() * C(folders[index] * REST_OF_PATH) * Cp(), shorten)
  end
  return text
end

---@param text string
---@param folders string[] sorted
---@return string[] paths distinct, with the text's escapes
local function list_mentions(text, folders)
  local listed, seen = {}, {}
  rewrite_mentions(text, folders, function(path)
    listed[#listed + 1], seen[path] = not seen[path] and path or nil, true
    return "" -- or a shorter folder would find it again
  end)
  return listed
end

---@param rules Rules
---@param source Source
---@param folders string[] sorted
---@return table<string, boolean> paths those that the canonical form shows, without escapes
local function compared_paths(rules, source, folders)
  local module <close> = hlo.load(source, { rules = rules.set })
  local pieces, compared = {}, {}
  hlo.normalize(module, function(piece)
    pieces[#pieces + 1] = piece
  end)
  for _, path in ipairs(list_mentions(table.concat(pieces), folders)) do
    compared[escapes.from_c(path)] = true
  end
  return compared
end

---Shortens as many of the paths as it can. Halving finds the few that count although no canonical form shows them, as
---when a rule puts a digest in their place.
---@param candidates string[]
---@param try fun(chosen: string[]): boolean
local function try_by_halves(candidates, try)
  local groups = { candidates[1] and candidates }
  for trial = 1, MAX_TRIALS do
    local group = groups[trial]
    if group and not try(group) and #group > 1 then
      groups[#groups + 1] = table.move(group, 1, #group // 2, 1, {})
      groups[#groups + 1] = table.move(group, #group // 2 + 1, #group, 1, {})
    end
  end
end

---A mention may be part of the program, as in a custom call's configuration. Those stay.
---@param text string
---@param folders string[] sorted
---@param shorten fun(path: string): string
---@param is_same fun(text: string): boolean
---@param find_compared fun(): table<string, boolean>
---@return string? shortened nil unless a mention was shortened, and the result confirmed
local function shorten_mentions(text, folders, shorten, is_same, find_compared)
  local mentions, best = list_mentions(text, folders), nil
  ---@param chosen string[]
  ---@return boolean kept
  local function try(chosen)
    local short = {}
    for _, path in ipairs(chosen) do
      short[path] = shorten(path)
    end
    local trial = rewrite_mentions(best or text, folders, function(path)
      return short[path] or path
    end)
    local kept = is_same(trial)
    best = kept and trial or best
    return kept
  end
  if mentions[1] and not try(mentions) then
    local compared, others = find_compared(), {}
    for _, path in ipairs(mentions) do
      others[#others + 1] = not compared[escapes.from_c(path)] and path or nil
    end
    try_by_halves(others, try)
  end
  return best
end

---Raises a Trouble rather than give a text that the rules tell from the dump.
---@param project Project
---@param rules Rules
---@param dump {source: Source, summary: Summary} with its hash under those rules
---@return string
function portable.text(project, rules, dump)
  ---@param text string
  ---@return boolean
  local function is_same(text)
    local parsed, summaries = trouble.try(hlo.summarize, rules.set, { { name = "the new reference", text = text } })
    return parsed and summaries[1].hash == dump.summary.hash
  end
  local text = dump.source.text or hlo.read(dump.source)
  text = text:sub(1, #BYTE_ORDER_MARK) == BYTE_ORDER_MARK and text:sub(#BYTE_ORDER_MARK + 1) or text -- XLA reads none
  local shorten, folders = path_shortener(project)
  text = require("rules.scrub").text(rules, text)
  text = rewrite_paths(text, "FileNames", P("FileNames") ^ -1 * ROW, shorten, true)
  text = rewrite_paths(text, "source_file=", "source_file=" * STRING, shorten)
  folders = table.move(require("config.schema").sorted_keys(folders), 1, MAX_FOLDERS, 1, {})
  local confirmed = shorten_mentions(text, folders, shorten, is_same, function()
    return compared_paths(rules, dump.source, folders)
  end)
  if confirmed or is_same(text) then
    return confirmed or text
  end
  trouble.raise(
    "%s: with its source paths shortened it is no longer the same program, so it can't be stored.\n"
      .. "The profile must ignore source paths, as the rules `stack-frames` and `metadata` do (`extends: default`).",
    dump.source.name or dump.source
  )
end

return portable
