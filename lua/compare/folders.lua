-- Comparing folders: XLA's dump folders, folders of references, or any tree of HLO files.

local dump_names = require("compare.dump_names")
local fs = require("native.fs")
local host = require("native.host")
local layout = require("refs.layout")
local modules = require("compare.modules")
local pair_by = require("lib.pair_by")
local trees = require("compare.trees")
local trouble = require("trouble")

local folders = {}

---@class FolderSide: Side
---@field key string what it is paired by: the subfolder, module and stage, or else the file's path in the folder

---@class Folder
---@field name string
---@field sides FolderSide[]

---Nil for a file that is not compared, such as a per-pass dump.
---@param file string
---@param path string
---@param dump DumpName? what the file's name says
---@return string? key
---@return string? whole_key the key if a number in a reference's name is part of its module's
local function key_of(file, path, dump)
  if dump and dump.stage == "pass" then
    return nil
  elseif dump then
    dump.path = path
    dump_names.complete(dump)
    return layout.stem_of(dump.module) .. "." .. dump.stage
  end
  local plain = dump_names.without_compression(file)
  local stem = plain:match("^(.*)%.hlo$")
  if stem then
    -- A reference is MODULE.STAGE.hlo, or MODULE.2.STAGE.hlo for a second program of that name.
    return stem:gsub("%.%d+%.before$", ".before"):gsub("%.%d+%.after$", ".after"), stem
  end
  stem = not file:find("^[%d.]*module_%d+%.") and plain:match("^(.*)%.txt$")
  local start = stem and fs.read_unpacked(path, 4096)
  -- One that can't be read may be a dump, so it is left to fail with its cause.
  return stem and (not start or start:find("HloModule", 1, true)) and stem or nil
end

---@class FolderFile: Found
---@field path string
---@field key string
---@field whole_key string?

---@param folder string
---@return FolderFile[]
local function files_in(folder)
  local files = {}
  for _, file in ipairs(fs.list(folder)) do
    local path, dump = dump_names.join(folder, file), dump_names.parse(file)
    if host.path_kind(path) ~= "folder" then
      local key, whole_key = key_of(file, path, dump)
      files[#files + 1] = key and { path = path, key = key, whole_key = whole_key, module = dump and dump.module }
    end
  end
  return files
end

---The reference `f.2` is the second program of module `f`, unless a dump's module has just that name.
---@param lists FolderFile[][]
local function keep_numbers_of_modules(lists)
  local dumped = {}
  for _, files in ipairs(lists) do
    for _, file in ipairs(files) do
      dumped[file.place .. file.key] = dumped[file.place .. file.key] or file.module
    end
  end
  for _, files in ipairs(lists) do
    for _, file in ipairs(files) do
      file.key = file.whole_key and dumped[file.place .. file.whole_key] and file.whole_key or file.key
    end
  end
end

---@param rules Rules
---@param name string
---@param files FolderFile[]
---@param options CompareOptions
---@return Folder
local function read_folder(rules, name, files, options)
  local paths = {}
  for index, file in ipairs(files) do
    paths[index] = file.path
  end
  if #paths == 0 then
    trouble.raise("%s: no HLO dump in this folder", name)
  end
  local sides = modules.read(rules, paths, options)
  for index, side in ipairs(sides) do
    side.key = files[index].place .. files[index].key
  end
  return { name = name, sides = sides }
end

---@param rules Rules
---@param paths string[]
---@param options CompareOptions
---@return Folder[]
function folders.read(rules, paths, options)
  local list, found = {}, trees.gather(paths, files_in)
  keep_numbers_of_modules(found)
  for index, files in ipairs(found) do
    list[index] = read_folder(rules, paths[index], files, options)
  end
  return list
end

---Equal for folders that compare as `same`.
---@param folder Folder
---@return string
function folders.fingerprint(folder)
  local lines = {}
  for index, side in ipairs(folder.sides) do
    lines[index] = side.key .. "\0" .. side.summary.hash
  end
  table.sort(lines)
  return table.concat(lines, "\0")
end

---@param a Verdict
---@param b Verdict
---@return Verdict
function folders.worse(a, b)
  return (a == "changed" or b == "same") and a or b
end

---@param items {key: string}[]
---@param partners table
---@return string[] keys
function folders.unpaired(items, partners)
  local keys = {}
  for _, item in ipairs(items) do
    keys[#keys + 1] = not partners[item] and item.key or nil
  end
  return keys
end

---One name can be compiled several times, so equal programs pair first.
---@param rules Rules
---@param a Folder
---@param b Folder
---@param options CompareOptions
---@return DiffReport
function folders.compare(rules, a, b, options)
  local partners = {}
  for _, digest in ipairs({ "hash", "graph_hash", "" }) do
    pair_by(a.sides, b.sides, function(side)
      return side.key .. "\0" .. (side.summary[digest] or "")
    end, partners)
  end
  local report = { a = a.name, b = b.name, changes = {}, unseen = {}, comparisons = {} }
  report.only_a, report.only_b = folders.unpaired(a.sides, partners), folders.unpaired(b.sides, partners)
  report.verdict = (report.only_a[1] or report.only_b[1]) and "changed" or "same"
  for _, side in ipairs(a.sides) do
    if partners[side] then
      local comparison = modules.compare_sides(rules, side, partners[side], options)
      table.insert(report.comparisons, comparison)
      report.verdict = folders.worse(report.verdict, comparison.verdict)
    end
  end
  return report
end

return folders
