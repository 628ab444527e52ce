-- Where references are, and what they are called: refs/PROFILE/CASE/MODULE[.N].STAGE.hlo[.zst].

local fs = require("native.fs")
local host = require("native.host")
local stages = require("config.stages")

local layout = {}

local MAX_STEM_BYTES, START_BYTES = 150, 4096
local ZSTD_MAGIC = "\40\181\47\253"

---@param project Project
---@param profile string
---@return string
function layout.profile_folder(project, profile)
  return project:path("refs/" .. profile)
end

---Keeps an update from running while references are read.
---@param project Project
---@param profile string
---@return userdata? lock
function layout.lock_for_reading(project, profile)
  local folder = layout.profile_folder(project, profile)
  return host.path_kind(folder) == "folder" and fs.lock(folder, "shared") or nil
end

---@param file string
---@return {stem: string, stage: string, compressed: boolean}? parts nil unless a reference could have that name
function layout.parse(file)
  local plain = file:match("^(.*)%.zst$")
  local stem, stage = (plain or file):match("^([^.].*)%.([%w_-]+)%.hlo$")
  return stem and stages.split(stage) and { stem = stem, stage = stage, compressed = plain ~= nil } or nil
end

---@param stem string
---@param stage string
---@param compressed boolean
---@return string
function layout.file_name(stem, stage, compressed)
  return ("%s.%s.hlo%s"):format(stem, stage, compressed and ".zst" or "")
end

---@param module string
---@return string stem that is a plain file name on every system
function layout.stem_of(module)
  local stem = module:sub(1, MAX_STEM_BYTES):gsub("[^%w_.+=,@-]", "_"):gsub("^%.", "_")
  return stem == "" and "_" or stem
end

---@param stem string
---@param module string
---@return number? number which of the module's programs has that stem; nil when it is another module's
function layout.number_of(stem, module)
  local own = layout.stem_of(module)
  local base, number = stem:match("^(.*)%.(%d+)$")
  return stem == own and 1 or base == own and tonumber(number) or nil
end

---A name alone does not make a file ours to remove. Damaged zstd data counts as a damaged reference.
---@param path string
---@return boolean
function layout.holds_dump(path)
  local start = host.path_kind(path) == "file" and fs.read(path, START_BYTES) or ""
  if start:sub(1, #ZSTD_MAGIC) == ZSTD_MAGIC then
    start = fs.read_unpacked(path, START_BYTES)
  end
  return not start or start:find("%f[%w]HloModule%s") ~= nil or start:find("^version .*git%-lfs") ~= nil
end

---The names that are taken in a case's folder. Some file systems take `A` and `a` for one.
---@class Slots
---@field private taken table<string, boolean>
---@field private next_number table<string, integer>
local Slots = {}
Slots.__index = Slots

---@return Slots
function layout.slots()
  return setmetatable({ taken = {}, next_number = {} }, Slots)
end

---@param file string
---@return boolean was_free
function Slots:reserve(file)
  local key = file:lower():gsub("%.zst$", "")
  local was_free = not self.taken[key]
  self.taken[key] = true
  return was_free
end

---@param preferred string?
---@param module string
---@param stage string
---@return string stem
function Slots:take(preferred, module, stage)
  local stem, key = preferred, stage .. " " .. module
  while not (stem and self:reserve(layout.file_name(stem, stage, false))) do
    local number = self.next_number[key] or 1
    stem, self.next_number[key] = layout.stem_of(module) .. (number > 1 and "." .. number or ""), number + 1
  end
  return stem
end

return layout
