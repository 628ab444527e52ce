-- Profiles: configs/profiles/NAME.yaml, laid over the profile that it extends.

local trouble = require("trouble")

local profile = {}

---@class RuleRequest
---@field name string
---@field options table<string, any>?
---@field origin string? `file:line:column`

---@class Profile
---@field name string
---@field rules RuleRequest[]
---@field stages table<string, StageMode>
---@field env table<string, string|false>
---@field xla_flags (string|false)[] the `XLA_FLAGS` of each file that has them, the farthest parent's first
---@field probe string[]?
---@field compress boolean
---@field allow_elided boolean
---@field verify "true"|"report"|"false"
---@field references string the profile whose references it is checked against
---@field borrowing YamlNode? the value of `references:`
---@field lender Profile? that profile, when it is another
---@field budget table<string, Allowance>?
---@field hooks YamlNode[] paths of Lua files
---@field opcodes string[] newer than the binary, which assertions may name

local FOLDER = "configs/profiles/"

---@param node YamlNode?
---@param format string
---@param ... any
local function refuse(node, format, ...)
  trouble.raise("%s: %s", node and require("config.yaml").origin(node) or "hlorules", format:format(...))
end

---The embedded profile and the project's.
---@param project Project
---@return string[] names sorted
function profile.names(project)
  local found = { default = true }
  for _, file in ipairs(project.root and require("native.fs").list(project:path(FOLDER)) or {}) do
    found[file:match("^([^.].*)%.ya?ml$") or "default"] = true
  end
  return require("config.schema").sorted_keys(found)
end

---@param project Project
---@param name string
---@param place YamlNode? what names the profile, unless the command line does
---@return ProjectFile
local function find_file(project, name, place)
  local long, short
  if name:find("^[^./][^/]*$") then
    long, short = project:read(FOLDER .. name .. ".yaml"), project:read(FOLDER .. name .. ".yml")
  end
  if long and short and not long.embedded then
    trouble.raise("%s:1:1: %s defines the same profile; remove one", short.path, long.path)
  elseif not long and not short then
    local hint = project.root and trouble.nearest(name, profile.names(project))
      or "; there is no project here (a folder with configs/cases/), so pass -C DIR"
    refuse(place, "unknown profile '%s'%s", name, hint)
  end
  return short or long
end

---@param project Project
---@param name string
---@param place YamlNode?
---@param chain string[] the profiles that are being read
---@return Profile
local function resolve(project, name, place, chain)
  for _, heir in ipairs(chain) do
    if heir == name then
      refuse(place, "profiles extend each other in a circle: %s, %s", table.concat(chain, ", "), name)
    end
  end
  chain[#chain + 1] = name
  local file = find_file(project, name, place)
  if file.stock then
    return require("generated.default_profile")()
  end
  local profile_file = require("config.profile_file")
  local given = profile_file.parse(file.content, file.path)
  local result = profile_file.apply(given, given.extends and resolve(project, given.extends.text, given.extends, chain))
  if given.references then
    find_file(project, given.references.text, given.references)
    result.borrowing = given.references.text ~= name and given.references or nil
  end
  return result
end

---@param project Project
---@param name string
---@param borrowers table<string, boolean> the profiles that led here
---@return Profile
local function load_with_lender(project, name, borrowers)
  local result = resolve(project, name, nil, {})
  local named = result.borrowing and result.borrowing.text or name
  result.name, borrowers[name] = name, true
  if named ~= name then
    if borrowers[named] then
      refuse(result.borrowing, "profiles '%s' and '%s' borrow each other's references", name, named)
    end
    local lender = load_with_lender(project, named, borrowers)
    result.lender = lender.lender or lender
  end
  result.references = (result.lender or result).name
  return result
end

---@param project Project
---@param name string
---@return Profile
function profile.load(project, name)
  return load_with_lender(project, name, {})
end

return profile
