-- embed_tool runs this for each Lua file, with its path and then all the paths, and embeds the bytecode it returns.

package.path = "lua/?.lua"
-- Of the native modules, the build has only native.yaml.
for _, name in ipairs({ "native.codec", "native.host", "native.mlir" }) do
  package.loaded[name] = {}
end
package.loaded["native.hlo"] = {
  guarded = function(_, script, ...)
    return script(...)
  end,
}

local path = ...
local chunk = assert(loadfile(path))
-- A script in lua/generated/ stands for the source that it returns.
if path:find("^lua/generated/") then
  chunk = assert(load(chunk(select(2, ...)), "@" .. path))
end
return require("embed.without_names")(string.dump(chunk))
