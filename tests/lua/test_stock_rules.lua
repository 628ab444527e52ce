local host = require("native.host")
local project = require("project").open(".")

local tests = {}

-- Functions show only as such.
local function plain(value)
  if type(value) ~= "table" then
    return type(value) == "function" and "function" or tostring(value)
  end
  local items = {}
  for key, item in pairs(value) do
    items[#items + 1] = key .. "=" .. plain(item)
  end
  table.sort(items)
  return "{" .. table.concat(items, ",") .. "}"
end

function tests.what_the_build_embeds_of_a_rule_is_what_its_file_gives()
  local embedded = require("generated.stock_rules")(function()
    return print
  end)
  local paths = host.list_embedded("rules/")
  assert(#paths > 20)
  for _, path in ipairs(paths) do
    local name = path:match("^rules/(.*)%.lua$")
    local rule = require("rules.file").find_and_load(project, { name = name })
    assert(plain(embedded[name]) == plain({ name = name, replaces = rule.replaces, bindings = rule.bindings }), name)
  end
end

function tests.what_the_build_embeds_of_the_default_profile_is_what_its_file_gives()
  local profile_file, path = require("config.profile_file"), "configs/profiles/default.yaml"
  local read = profile_file.apply(profile_file.parse(host.embedded(path), path))
  assert(#read.rules > 20 and plain(require("generated.default_profile")()) == plain(read))
end

function tests.a_profile_that_is_changed_leaves_the_next_one_alone()
  local profile = require("config.profile")
  local first = profile.load(project, "default")
  table.remove(first.rules)
  assert(#profile.load(project, "default").rules == #first.rules + 1)
end

return tests
