local escape = require("report.escape")
local fs = require("native.fs")
local host = require("native.host")
local print = require("report.print")
local shell = require("cli.shell")
local trouble = require("trouble")

local NEXT_STEPS = [[

Next, with jax installed:
  hlorules update%s --profile stable-image
  hlorules check%s --profile stable-image
]]

local WORKFLOW_STEPS = "\nThe workflows install requirements.txt: pin jax there, and name a wheel of hlorules.\n"

---The embedded files that the target folder lacks. Another file in the way of one stops everything.
---@param source string a folder of the source tree
---@param target string empty, or ends in a slash
---@return {path: string, content: string}[]
local function missing_files(source, target)
  local files = {}
  for _, embedded in ipairs(host.list_embedded(source)) do
    local path, content = target .. embedded:sub(#source + 1), host.embedded(embedded)
    for slash in path:gmatch(".()/") do
      local folder = path:sub(1, slash - 1)
      if fs.kind(folder) and host.path_kind(folder) ~= "folder" then
        trouble.raise("%s: not a folder; init wrote nothing", folder)
      end
    end
    if not fs.kind(path) then
      files[#files + 1] = { path = path, content = content }
    elseif host.path_kind(path) ~= "file" or fs.read(path, #content + 1) ~= content then
      trouble.raise("%s: exists already, and init never overwrites; it wrote nothing", path)
    end
  end
  return files
end

---Leaves no part of a file behind, which the next `init` would take for the user's own.
---@param path string
---@param content string
local function write_whole(path, content)
  fs.make_folders(path:match("^(.*)/"))
  local written, problem = trouble.try(fs.create, path, content)
  if not written then
    local part = fs.kind(path) == "file" and fs.read(path)
    if part and content:sub(1, #part) == part then
      fs.remove(path)
    end
    trouble.raise("%s", problem)
  end
end

---@param invocation Invocation
---@return integer status
local function run(invocation)
  local options, project = invocation.options, invocation.project
  local root = invocation.operands[1] or options.directory or options.github and project.root or "."
  if root == "" then
    trouble.raise("hlorules init: the folder's name is empty")
  end
  local target = root == "." and "" or root:gsub("/*$", "/", 1)
  local files = options.github and missing_files("contrib/github/", target .. ".github/workflows/")
    or missing_files("contrib/template/", target)
  for _, file in ipairs(files) do
    write_whole(file.path, file.content)
    print.line("wrote %s", file.path)
  end
  local place = root == "." and "" or " -C " .. escape.terminal(shell.quote(root))
  print.raw(options.github and WORKFLOW_STEPS or NEXT_STEPS:format(place, place))
  return 0
end

---@type Command
return {
  about = "start a project: two profiles, a case and a tiny model",
  usage = "[DIR]",
  operands = { min = 0, max = 1 },
  options = { { name = "github", about = "write the GitHub workflows instead, into .github/workflows/" } },
  examples = { "hlorules init", "hlorules init my-project", "hlorules init --github" },
  run = run,
}
