-- Every rule that a project could use: its own files and the embedded ones.

local host = require("native.host")
local sorted_keys = require("rules.globals").sorted_keys
local trouble = require("trouble")

local catalog = {}

local DEEPEST_FOLDER = 8 -- links may run in a circle

---@param project Project
---@param prefix string a folder below rules/, with its `/`
---@param depth integer
---@param found table<string, boolean>
local function add_folder(project, prefix, depth, found)
  for _, entry in ipairs(require("native.fs").list(project:path("rules/" .. prefix))) do
    local kind = not entry:find("^%.") and host.path_kind(project:path("rules/" .. prefix .. entry))
    if kind == "file" and entry:find("%.lua$") then
      found[prefix .. entry:sub(1, -5)] = true
    elseif kind == "folder" and depth < DEEPEST_FOLDER then
      add_folder(project, prefix .. entry .. "/", depth + 1, found)
    end
  end
end

---@param project Project
---@return string[] names sorted
function catalog.names(project)
  local found = {}
  for _, path in ipairs(host.list_embedded("rules/")) do
    found[path:match("^rules/(.*)%.lua$")] = true
  end
  if project.root then
    add_folder(project, "", 1, found)
  end
  return sorted_keys(found)
end

---@class CatalogEntry
---@field name string
---@field listed boolean in the profile
---@field rule LoadedRule?
---@field error string? why it did not load

---Loads the profile's rules in its order, then all the others. One that is broken does not stop the rest.
---@param project Project
---@param profile Profile
---@return CatalogEntry[]
function catalog.load(project, profile)
  local entries, seen = {}, {}
  ---@param request RuleRequest
  ---@param listed boolean
  local function add(request, listed)
    local ok, result = trouble.try(require("rules.file").find_and_load, project, request)
    entries[#entries + 1] = { name = request.name, listed = listed, [ok and "rule" or "error"] = result }
    seen[request.name] = true
  end
  for _, request in ipairs(profile.rules) do
    add(request, true)
  end
  for _, name in ipairs(catalog.names(project)) do
    if not seen[name] then
      add({ name = name }, false)
    end
  end
  return entries
end

---@param entries CatalogEntry[]
---@return LoadedRule[] rules those that the profile lists
function catalog.listed(entries)
  local rules = {}
  for _, entry in ipairs(entries) do
    rules[#rules + 1] = entry.listed and entry.rule or nil
  end
  return rules
end

---@param entries CatalogEntry[]
---@param names string[] none for all; the path of a rule's file serves as its name
---@return CatalogEntry[]
function catalog.select(entries, names)
  local by_name, chosen = {}, {}
  for _, entry in ipairs(entries) do
    by_name[entry.name] = entry
  end
  for index, given in ipairs(names) do
    local name = ("/" .. given):match("/rules/(.*)%.lua$") or given
    chosen[index] = by_name[name]
      or trouble.raise("hlorules rules: unknown rule '%s'%s", name, trouble.nearest(name, sorted_keys(by_name)))
  end
  return #names == 0 and entries or chosen
end

return catalog
