-- XLA carries on when it cannot write a dump. `update` would then remove that program's references, and `check` miss
-- a new program. A command may silence XLA's log and a disk may have room again, so both are watched.

local dump_names = require("compare.dump_names")
local environment = require("cases.environment")
local fs = require("native.fs")
local trouble = require("trouble")

local lost_dumps = {}

lost_dumps.LOG_LEVEL = "TF_CPP_MIN_LOG_LEVEL"
lost_dumps.LOG_PHRASE = "Could not write XLA debug data to "

local ERROR_LEVEL = 2
local LEAST_ROOM = 8192 -- more than a file system keeps beside a file's name

---@param settings Environment
---@return string? level to set instead of one that would hide XLA's errors
function lost_dumps.log_level(settings)
  local level = tonumber((environment.get(settings, lost_dumps.LOG_LEVEL) or ""):match("%d+"))
  return level and level > ERROR_LEVEL and tostring(ERROR_LEVEL) or nil
end

---Notes it if the disk is full at this moment.
---@param started Compile
function lost_dumps.check_room(started)
  -- Not in the dump folder, which the command may have removed.
  local probe = started.folder:match("^.*/") .. "room"
  local has_room, problem = trouble.try(fs.create, probe, ("\n"):rep(LEAST_ROOM))
  fs.remove(probe)
  started.lack_of_room = started.lack_of_room or not has_room and problem:match(".*: (.*)") or nil
end

---@param folder string
---@param output string
---@return string? cause
---@return string? advice when room is not what lacked
local function logged_loss(folder, output)
  for line in output:gmatch(lost_dumps.LOG_PHRASE .. "([^\n]*)") do
    local file = line:sub(1, #folder) == folder and line:match("^/([^/]-): ", #folder + 1)
    if file and dump_names.parse(file) then
      local advice = line:find("File name too long", 1, true) and "give the module a shorter name"
      return "XLA could not write " .. file, advice
    end
  end
  return nil
end

---@param ended Compile
---@param output string
---@return string? message nil when nothing says that a dump was lost
function lost_dumps.describe(ended, output)
  local cause, advice = ended.lack_of_room, nil
  if not cause then
    cause, advice = logged_loss(ended.folder, output)
  end
  local message = "%s: the compile's dumps may be incomplete: %s; %s"
  advice = advice or "make room there, or set TMPDIR to another disk"
  return cause and message:format(ended.folder:match("^(.*)/.*/"), cause, advice)
end

return lost_dumps
