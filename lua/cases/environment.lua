-- The environment of a case's command, and the secrets that it may hold.

local overlay = require("config.values").overlay
local xla_flags = require("cases.xla_flags")

local environment = {}

local SECRET_WORDS = { "TOKEN", "SECRET", "PASSW", "CREDENTIAL", "KEY", "AUTH" }
local SHORTEST_SECRET = 6
-- Newer jax turns larger constants into parameters, whose values no dump shows. Older jax takes -1 for a size.
local EMBEDDING, NO_LIMIT = "JAX_EMBEDDED_CONSTANTS_MAX_BYTES", ("%d"):format(1 << 62)

---@class Environment
---@field variables table<string, string|false> laid over the caller's; without XLA_FLAGS
---@field flags string[] the caller's, then the profile's, then the case's
---@field elide boolean large constants need not be printed

---Each layer adds its flags, since XLA takes the last repeat of one. A layer that unsets them drops all before it.
---@param project Project
---@param profile Profile
---@param case Case?
---@return string[]
local function layered_flags(project, profile, case)
  local layers, flags = overlay(profile.xla_flags), {}
  layers[#layers + 1] = case and case.env.XLA_FLAGS
  local last_unset = #layers
  while layers[last_unset] do
    last_unset = last_unset - 1
  end
  if last_unset == 0 then
    -- The caller's own dump flags could send dumps elsewhere, or leave some out.
    flags = xla_flags.without_dumping(xla_flags.split(os.getenv("XLA_FLAGS"), "the environment", "."))
  end
  for index = last_unset + 1, #layers do
    local owner = index > #profile.xla_flags and case.file or "profile " .. profile.name
    local added = xla_flags.split(layers[index], owner, project.root)
    table.move(added, 1, #added, #flags + 1, flags)
  end
  return flags
end

---@param project Project
---@param profile Profile
---@param case Case?
---@return Environment
function environment.of(project, profile, case)
  local flags, own = layered_flags(project, profile, case), case and case.env
  local variables = overlay(overlay({ [EMBEDDING] = os.getenv(EMBEDDING) or NO_LIMIT }, profile.env), own)
  variables.XLA_FLAGS = nil
  local elide = xla_flags.take_elision_request(flags) and profile.allow_elided
  return { variables = variables, flags = flags, elide = elide }
end

---@param settings Environment
---@param name string
---@return string?
function environment.get(settings, name)
  local value = settings.variables[name]
  return value == nil and os.getenv(name) or value or nil
end

---@param name string
---@return boolean
local function sounds_secret(name)
  for _, word in ipairs(SECRET_WORDS) do
    if name:upper():gsub("AUTHOR%f[%A]", ""):gsub("TOKENIZER", ""):find(word, 1, true) then
      return true
    end
  end
  return false
end

---Puts `$NAME` where the text has the value of a variable that is named like a secret, and takes logins out of URLs.
---@param settings Environment
---@param text string
---@return string
function environment.without_secrets(settings, text)
  local secrets = {}
  for _, variables in ipairs({ require("native.process").environment(), settings.variables }) do
    for name, value in pairs(variables) do
      secrets[#secrets + 1] = value and #value >= SHORTEST_SECRET and sounds_secret(name) and { name, value } or nil
    end
  end
  table.sort(secrets, function(a, b)
    return #a[2] > #b[2] or #a[2] == #b[2] and a[1] < b[1]
  end)
  for _, secret in ipairs(secrets) do
    text = text:gsub(secret[2]:gsub("%p", "%%%0"), "$" .. secret[1]:gsub("%%", "%%%%"))
  end
  return (text:gsub("://[^%s/@]+@", "://***@"))
end

return environment
