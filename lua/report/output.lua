-- Prints a report, and writes it to the files that `--report` names.

local host = require("native.host")
local print = require("report.print")
local trouble = require("trouble")

local output = {}

local STANDARD_OUTPUT = 1
local START_BYTES = 1 << 16
local BUILT_IN = { "text", "json", "junit", "markdown", "html", "github" }

---@type CommandOption[]
output.options = {
  { name = "format", value = "FORMAT", default = "text", about = "what to print: " .. table.concat(BUILT_IN, ", ") },
  { name = "report", value = "FORMAT=FILE", repeated = true, about = "also write a report to a file" },
  { name = "full", about = "show every change, with whole values" },
}

---@class Destination
---@field format Format
---@field path string? standard output without it

---@param name string
---@param project Project?
---@return Format
local function find_format(name, project)
  local path = ("lua/formats/%s.lua"):format(name)
  local plain = name:find("^[%w_-]+$")
  local file = plain and project and project:read(path)
  -- hlorules' own source tree is a project too, and its formats are the built-in ones.
  if file and not file.embedded and not host.path_kind(project:path("lua/report/output.lua")) then
    return require("report.project_format")(project, file)
  elseif not (plain and host.embedded(path)) then
    trouble.raise("unknown format '%s'%s", name, trouble.nearest(name, BUILT_IN))
  end
  return (require("formats." .. name))
end

---@param path string
---@return boolean
local function holds_a_dump(path)
  local start = host.path_kind(path) == "file" and require("native.fs").read(path, START_BYTES) or ""
  -- An earlier report may quote a header, but it does not start with that or with a comment.
  local text = start:match("^[%s\239\187\191]*(.*)")
  local has_header = text:find("^HloModule") or text:find("^/[/*]") and text:find("HloModule", 1, true)
  return (has_header or start:find("^\31\139") or start:find("^\40\181\47\253")) ~= nil -- gzip and zstd
end

---@param request string `FORMAT=FILE`
---@param project Project?
---@return Destination
local function file_destination(request, project)
  local name, path = request:match("^([^=]+)=(.+)$")
  if not name then
    trouble.raise("--report takes FORMAT=FILE, such as html=report.html, not '%s'", request)
  end
  if path == "-" then
    trouble.raise("--report needs a file; --format %s prints to standard output", name)
  elseif host.path_kind(path) == "folder" or path:find("/$") then
    trouble.raise("%s: --report needs a file, and this is a folder", path)
  elseif holds_a_dump(path) then
    trouble.raise("%s: --report would overwrite this dump", path)
  end
  return { format = find_format(name, project), path = path }
end

---@param options table<string, any>
---@param project Project?
---@return Destination[] destinations standard output is the last, so that a closed pipe costs no file
local function destinations_of(options, project)
  local printed, destinations, taken = { format = find_format(options.format or "text", project) }, {}, {}
  for _, request in ipairs(options.report or {}) do
    local destination = file_destination(request, project)
    if taken[destination.path] then
      trouble.raise("%s: --report names this file twice", destination.path)
    end
    destinations[#destinations + 1], taken[destination.path] = destination, true
  end
  destinations[#destinations + 1] = printed
  return destinations
end

---@param path string
---@param text string
local function write_file(path, text)
  local folder = path:match("^(.+)/[^/]*$")
  if folder and host.path_kind(folder) ~= "folder" then
    require("native.fs").make_folders(folder)
  end
  local file, problem = io.open(path, "wb")
  if not file then
    trouble.raise("%s", problem)
  end
  local _, write_problem = file:write(text)
  local _, close_problem = file:close()
  if write_problem or close_problem then
    trouble.raise("%s: %s", path, write_problem or close_problem)
  end
end

---@param path string
---@param others string[]
---@return boolean
local function is_among(path, others)
  local real_path = require("native.fs").real_path
  for _, other in ipairs(others) do
    if real_path(other) and real_path(other) == real_path(path) then
      return true
    end
  end
  return false
end

---Empties the files that exist, so that a run that ends in trouble leaves no earlier run's verdict behind.
---@param destinations Destination[]
---@param spared string[] files that are left alone
local function empty_files(destinations, spared)
  for _, destination in ipairs(destinations) do
    local path = destination.path
    if path and host.path_kind(path) ~= "other" and not is_among(path, spared) then
      local fs = require("native.fs")
      local is_new = not fs.kind(path)
      write_file(path, "")
      if is_new then
        fs.remove(path)
      end
    end
  end
end

---For a command that has failed already, and so refuses no more.
---@param options table<string, any>
---@param project Project?
---@param spared string[] files that are left alone
function output.clear(options, project, spared)
  empty_files(destinations_of(options, project), spared)
end

---A command calls this before its work, so that a misspelt option or a file that can't be written fails at once.
---@param options table<string, any>
---@param project Project?
---@param inputs string[]? the files that the command reads
function output.prepare(options, project, inputs)
  local destinations = destinations_of(options, project)
  for _, destination in ipairs(destinations) do
    local path = destination.path
    if path and host.path_kind(path) == "file" and is_among(path, inputs or {}) then
      trouble.raise("%s: --report would overwrite this input", path)
    end
  end
  empty_files(destinations, {})
end

---@param name string
---@return boolean
local function is_set(name)
  return (os.getenv(name) or "") ~= ""
end

---@return boolean
local function wants_colour()
  if is_set("NO_COLOR") or is_set("FORCE_COLOR") then
    return not is_set("NO_COLOR") and os.getenv("FORCE_COLOR") ~= "0"
  end
  return os.getenv("TERM") ~= "dumb" and host.is_terminal(STANDARD_OUTPUT)
end

---@param report Report
---@param options table<string, any> with `quiet`, only files are written
---@param project Project?
function output.emit(report, options, project)
  report.version = report.version or host.version
  for _, destination in ipairs(destinations_of(options, project)) do
    local path = destination.path
    local context = { full = options.full or false, colour = not path and wants_colour(), project = project }
    if path then
      write_file(path, destination.format(report, context))
    elseif not options.quiet then
      print.raw(destination.format(report, context))
      print.flush()
    end
  end
end

return output
