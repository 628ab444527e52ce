-- Dumps in `DIR/CASE/`, which `--keep` writes and `--dumps` reads.

local dump_names = require("compare.dump_names")
local fs = require("native.fs")
local host = require("native.host")
local process = require("native.process")
local provenance = require("refs.provenance")
local trouble = require("trouble")

local recorded = {}

-- Part of a compile's dumps would make `update` remove the references of the rest.
local UNFINISHED = "unfinished"

---Calls `receive` once for each task.
---@param run Run
---@param tasks Task[]
---@param progress Progress
---@param receive fun(task: Task, delivery: Delivery)
function recorded.deliver(run, tasks, progress, receive)
  for _, task in ipairs(tasks) do
    progress:show("reading " .. task.case.name)
    local folder = dump_names.join(run.options.dumps, task.case.name)
    local unfinished = fs.kind(folder .. "/" .. UNFINISHED)
    receive(task, {
      folders = { folder },
      failure = unfinished and { message = folder .. ": these dumps are from a compile that did not finish" },
      started = process.now(),
      provenance = function()
        return provenance.read(folder .. "/" .. provenance.FILE)
      end,
    })
  end
end

---@param folder string
local function clear(folder)
  for _, file in ipairs(fs.list(folder)) do
    if dump_names.parse(file) or file == provenance.FILE then
      fs.remove(folder .. "/" .. file)
    end
  end
end

---@param folder string
local function refuse_foreign(folder)
  if fs.kind(folder) == "link" then
    trouble.raise("%s: this is a symbolic link, and --keep writes through none", folder)
  end
  for _, file in ipairs(fs.list(folder)) do
    if require("refs.layout").parse(file) then
      trouble.raise("%s: this folder holds references, so --keep needs another", folder)
    end
  end
  if not fs.kind(folder .. "/" .. UNFINISHED) then
    provenance.read(folder .. "/" .. provenance.FILE) -- raises unless the file is ours to replace
  end
end

---Timestamps stay only where they tell the files of several processes apart.
---@param all DumpName[]
---@return table<DumpName, string>
local function kept_names(all)
  local short, stamped, taken, clash = {}, {}, {}, false
  for _, dump in ipairs(all) do
    short[dump], stamped[dump] = dump.file:gsub("^%d+%.", ""), dump.file
    clash, taken[dump.number] = clash or (taken[dump.number] or dump.stamp) ~= dump.stamp, dump.stamp
  end
  return clash and stamped or short
end

---Saves the first run's dumps in place of those that were saved before, and has the delivery point at them.
---@param root string
---@param case Case
---@param delivery Delivery
function recorded.keep(root, case, delivery)
  local folder = dump_names.join(root, case.name)
  local marker = folder .. "/" .. UNFINISHED
  refuse_foreign(folder)
  fs.make_folders(folder)
  local _ <close> = fs.lock(folder, "exclusive")
  if not fs.kind(marker) then
    fs.create(marker, "The compile failed or was stopped, so these dumps may be incomplete.\n")
  end
  clear(folder)
  local all = delivery.folders[1] and dump_names.list(delivery.folders[1]) or {}
  local names = kept_names(all)
  for _, dump in ipairs(all) do
    local kept = folder .. "/" .. names[dump]
    if host.path_kind(dump.path) == "file" and not (fs.kind(dump.path) == "file" and fs.link(dump.path, kept)) then
      fs.create(kept, fs.read(dump.path))
    end
  end
  if not delivery.failure then
    fs.create(folder .. "/" .. provenance.FILE, provenance.encode(delivery.provenance()))
    fs.remove(marker)
    delivery.folders[1] = folder
  end
end

return recorded
