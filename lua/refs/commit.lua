-- Changing a case's folder so that, wherever the process is killed, its references are all old or all new.
--
-- The new folder is built as `.hlorules-staging-CASE` and swapped with the old in one step. Where that can't be done
-- (on NFS, when the folder holds a folder, or when we work in it), it becomes `.hlorules-pending-CASE`, which readers
-- lay over the case's folder, and its files move in one by one. What is new is on the disk before anything old goes.

local fs = require("native.fs")
local layout = require("refs.layout")
local provenance = require("refs.provenance")
local schema = require("config.schema")
local trouble = require("trouble")

local commit = {}

---The new content of each file that changes; false removes it.
---@alias FolderChange table<string, string|false>

---@class Commit
---@field folder string a case's
---@field change FolderChange
---@field report fun(problem: string?) is told how it went

local STAGING, PENDING, REMOVAL = ".hlorules-staging-", ".hlorules-pending-", ".removed"

---@param folder string a case's
---@param name string
---@return string
local function beside(folder, name)
  return folder:match("^.*/") .. name
end

---@param folder string a case's
---@return string
local function pending_of(folder)
  return beside(folder, PENDING .. folder:match("[^/]*$"))
end

---@param pending string
---@return table<string, string|false> paths by file name; false for a file that goes
local function pending_files(pending)
  local paths = {}
  for _, entry in ipairs(fs.kind(pending) == "folder" and fs.list(pending) or {}) do
    local removed = entry:sub(-#REMOVAL) == REMOVAL and entry:sub(1, -#REMOVAL - 1)
    local file = removed or entry
    if layout.parse(file) or file == provenance.FILE then
      paths[file] = not removed and pending .. "/" .. entry
    end
  end
  return paths
end

---What a case's folder holds, or will once a pending change is through.
---@param folder string
---@return string[] names sorted
---@return table<string, string> paths by name
function commit.contents(folder)
  local paths = {}
  for _, file in ipairs(fs.list(folder)) do
    paths[file] = folder .. "/" .. file
  end
  for file, path in pairs(pending_files(pending_of(folder))) do
    paths[file] = path or nil
  end
  return schema.sorted_keys(paths), paths
end

---@param folder string
local function refuse_link(folder)
  if fs.kind(folder) == "link" then
    trouble.raise("%s: this is a symbolic link, and `update` writes through none", folder)
  end
end

---@param folder string a case's
local function finish_pending(folder)
  local pending = pending_of(folder)
  refuse_link(folder)
  if not fs.kind(pending) then
    return
  end
  fs.sync({ beside(folder, ".") })
  for file, path in pairs(pending_files(pending)) do
    if path then
      fs.make_folders(folder)
      fs.rename(path, folder .. "/" .. file)
    else
      fs.remove(folder .. "/" .. file)
    end
  end
  fs.sync({ beside(folder, "."), fs.kind(folder) and folder })
  fs.remove_tree(pending)
end

---Waits until no other process reads or writes the profile's references.
---@param project Project
---@param profile string
---@return userdata lock
function commit.lock(project, profile)
  local folder = layout.profile_folder(project, profile)
  refuse_link(project:path("refs"))
  refuse_link(folder)
  fs.make_folders(folder)
  return fs.lock(folder, "exclusive")
end

---Finishes or undoes what a killed update left. It needs the lock.
---@param profile_folder string
function commit.recover(profile_folder)
  for _, entry in ipairs(fs.list(profile_folder)) do
    local case = entry:sub(1, #PENDING) == PENDING and entry:match("^[^.].*", #PENDING + 1)
    if case then
      finish_pending(profile_folder .. "/" .. case)
    elseif entry:sub(1, #STAGING) == STAGING then
      fs.remove_tree(profile_folder .. "/" .. entry)
    end
  end
end

---A read-only folder can be renamed only within its parent.
---@param folder string a case's
---@return string
local function staging_of(folder)
  return beside(folder, STAGING .. folder:match("[^/]*$"))
end

---@param entry Commit
---@return boolean done a folder can't be linked, nor anything on some file systems
local function link_unchanged(entry)
  local folder, staging = entry.folder, staging_of(entry.folder)
  for _, file in ipairs(fs.list(folder)) do
    if entry.change[file] == nil and not fs.link(folder .. "/" .. file, staging .. "/" .. file) then
      return false
    end
  end
  return true
end

---@param entry Commit
---@return string[] paths to sync
local function stage(entry)
  local staging = staging_of(entry.folder)
  local written = { staging }
  finish_pending(entry.folder)
  fs.remove_tree(staging)
  fs.make_folders(staging)
  for _, file in ipairs(schema.sorted_keys(entry.change)) do
    if fs.kind(entry.folder .. "/" .. file) == "folder" then
      trouble.raise("%s/%s: a folder is in the way of this file; move it", entry.folder, file)
    elseif entry.change[file] then
      written[#written + 1] = staging .. "/" .. file
      fs.create(written[#written], entry.change[file])
    end
  end
  return written
end

---@param entry Commit one that is staged
local function switch_file_by_file(entry)
  local staging = staging_of(entry.folder)
  for _, file in ipairs(fs.list(staging)) do
    if not entry.change[file] then
      fs.remove(staging .. "/" .. file)
    end
  end
  for _, file in ipairs(schema.sorted_keys(entry.change)) do
    if not entry.change[file] then
      fs.create(staging .. "/" .. file .. REMOVAL, "")
    end
  end
  fs.sync({ staging })
  fs.rename(staging, pending_of(entry.folder))
  finish_pending(entry.folder)
end

---Such a folder must stay the one it is, or this process and the user's shell would be left nowhere.
---@param folder string
---@return boolean
local function is_working_folder(folder)
  return fs.real_path(folder) == fs.real_path(".")
end

---@param entry Commit one that is staged
---@param is_whole boolean the files that stay are staged too
local function switch(entry, is_whole)
  local folder, staging = entry.folder, staging_of(entry.folder)
  if not fs.kind(folder) then
    fs.rename(staging, folder)
  elseif is_working_folder(folder) then
    return switch_file_by_file(entry)
  elseif is_whole and fs.exchange(staging, folder) then
    fs.copy_mode(staging, folder)
  else
    switch_file_by_file(entry)
  end
  fs.remove_empty_folder(folder)
end

---Waiting for the disk is the slow part, so the cases wait together.
---@param entries Commit[]
---@param problems table<Commit, string> is added to, for a fault of one case alone
local function stage_and_switch(entries, problems)
  local written, is_whole = {}, {}
  for _, entry in ipairs(entries) do
    local staged, paths = trouble.try(stage, entry)
    if staged then
      is_whole[entry] = link_unchanged(entry)
      table.move(paths, 1, #paths, #written + 1, written)
    else
      problems[entry] = paths
    end
  end
  fs.sync(written)
  for _, entry in ipairs(entries) do
    problems[entry] = problems[entry] or select(2, trouble.try(switch, entry, is_whole[entry]))
  end
  fs.sync({ beside(entries[1].folder, ".") })
end

---It needs the lock. A folder that ends up empty is removed.
---@param entries Commit[] of one profile
function commit.apply(entries)
  if #entries == 0 then
    return
  end
  local _ <close> = require("native.process").hold_signals()
  local problems = {}
  local _, shared_problem = trouble.try(stage_and_switch, entries, problems)
  for _, entry in ipairs(entries) do
    local _, leftover = trouble.try(fs.remove_tree, staging_of(entry.folder))
    entry.report(problems[entry] or shared_problem or leftover)
  end
end

return commit
