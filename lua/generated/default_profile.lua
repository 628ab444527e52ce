-- The embedded profile as plain data, so that a command that uses no other reads no YAML. `config.profile` reads it.

local profile_file = require("config.profile_file")

local PATH = "configs/profiles/default.yaml"

local file <close> = assert(io.open(PATH, "rb"))
local given = profile_file.parse(file:read("a"), PATH)
assert(not given.extends and not given.references, PATH .. " can name no other profile")
return "return function() return " .. require("embed.source_of")(profile_file.apply(given)) .. " end"
