-- `hlorules store`: what `update` does for a case, for one dump that has none. The pytest plugin's snapshots use it.

local codec = require("native.codec")
local dumps = require("cases.dumps")
local fs = require("native.fs")
local hlo = require("native.hlo")
local print = require("report.print")
local trouble = require("trouble")

---@param rules Rules
---@param path string
---@param dump Side
---@return boolean
local function holds_already(rules, path, dump)
  local kind, old = fs.kind(path), { source = path }
  if not kind then
    return false
  elseif kind ~= "file" or not (require("refs.layout").holds_dump(path) or fs.read(path, 1) == "") then
    trouble.raise("%s: this is not a plain file with a dump in it, so it is not replaced", path)
  end
  return trouble.try(dumps.read, rules, { old }) and old.summary.hash == dump.summary.hash
end

---Readers see the old content or the new, never a part.
---@param path string
---@param content string
local function replace_file(path, content)
  local folder, name = path:match("^(.-)([^/]*)$")
  local staged = ("%s.%s.new"):format(folder, name)
  fs.make_folders(folder .. ".")
  local _ <close> = fs.lock(folder .. ".", "exclusive")
  fs.remove(staged)
  local written, problem = trouble.try(function()
    fs.create(staged, content)
    fs.sync({ staged })
  end)
  if not written then
    fs.remove(staged)
    trouble.raise("%s", problem)
  end
  fs.rename(staged, path)
  fs.sync({ folder .. "." })
end

---@param invocation Invocation
---@return integer status
local function run(invocation)
  local project, input, path = invocation.project, table.unpack(invocation.operands)
  local compressed = path:find("%.hlo%.zst$")
  if not (compressed or path:find("%.hlo$")) then
    trouble.raise("%s: the name of a reference ends in .hlo or .hlo.zst", path)
  end
  local profile = require("config.profile").load(project, invocation.options.profile)
  local rules = require("rules.load").compile(project, profile.rules)
  local dump = { source = { name = input, text = hlo.read(input) } }
  dumps.read(rules, { dump })
  if dump.summary.elided > 0 and not profile.allow_elided then
    trouble.raise("%s: constants are elided as {...}, and the profile lacks `allow_elided: true`", input)
  end
  if not holds_already(rules, path, dump) then
    local text = require("refs.portable").text(project, rules, dump)
    replace_file(path, compressed and codec.zstd_compress(text) or text)
    print.line("wrote %s", path)
  end
  return 0
end

---@type Command
return {
  about = "keep one dump as a reference, with its source paths shortened",
  usage = "DUMP REFERENCE",
  operands = { min = 2, max = 2 },
  options = {},
  examples = { "hlorules store dump.txt step.hlo", "hlorules store - step.hlo.zst < dump.txt" },
  run = run,
}
