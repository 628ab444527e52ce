-- `hlorules rules suggest`: drafts the rule that makes two dumps of one program agree.

local TwoDumps = require("rules.two_dumps")
local drafts = require("rules.suggest.drafts")
local load = require("rules.load")
local noise = require("native.noise")
local rule_file = require("rules.file")
local skeleton = require("rules.suggest.skeleton")
local write = require("rules.suggest.write")

local suggest = {}

-- Each gets a binding, and examples that quote its whole attribute.
local MOST_FIELDS = 200

---@class Suggestion
---@field message string
---@field rule string? the file's text
---@field refused boolean?

---@param reason string
---@return Suggestion
local function refuse(reason)
  local message = ("no rule: the dumps are not one program (%s); see `hlorules diff`"):format(reason)
  return { refused = true, message = message }
end

---The profile's rules and one more.
---@param project Project
---@param rules Rules
---@param text string
---@return Rules
local function with_rule(project, rules, text)
  local rule = rule_file.load(project, { name = "suggestion" }, { path = "suggestion.lua", content = text })
  return load.combine(table.move(rules.loaded, 1, #rules.loaded, 1, { [#rules.loaded + 1] = rule }))
end

---@param dumps TwoDumps
---@param rules Rules
---@return Difference[]? differences
---@return string? reason why no rule should hide what differs
local function find_differences(dumps, rules)
  local bare = skeleton.rules(dumps, rules)
  if not dumps:agree(bare.set) then
    return nil, skeleton.first_change(dumps, bare)
  end
  local differences = dumps:under(bare.set, function(a, b)
    local alignment <close> = noise.align(a, b)
    return noise.differences(alignment, rules.set)
  end)
  local reason = skeleton.changed_inside(differences, rules)
  return not reason and differences or nil, reason
end

---@param project Project
---@param profile Profile
---@param a Source
---@param b Source
---@return Suggestion
function suggest.draft(project, profile, a, b)
  local dumps, rules = TwoDumps.read(a, b), load.compile(project, profile.rules)
  if dumps:agree(rules.set) then
    return { message = ("no rule is needed: the dumps already agree under the profile %s"):format(profile.name) }
  end
  local differences, reason = find_differences(dumps, rules)
  if not differences then
    return refuse(reason)
  end
  for _, narrow in ipairs(differences[1] and { true, false } or {}) do
    local bindings = drafts.bindings(differences, narrow)
    if #bindings > MOST_FIELDS then
      local message = "no rule: %d different fields vary, and a draft has at most %d; write one with `*` in its field"
      return { refused = true, message = message:format(#bindings, MOST_FIELDS) }
    end
    local with = with_rule(project, rules, write.rule(bindings))
    if dumps:agree(with.set) then
      return {
        rule = write.rule(bindings, require("rules.suggest.examples").choose(bindings, with, rules)),
        message = "save this as rules/NAME.lua, say in its `about` why it is noise, and add NAME to a profile",
      }
    end
  end
  return refuse("other instructions share a renumbered id")
end

return suggest
