-- Standard output and standard error. A write that fails is a Trouble, and text from files stays text.

local escape = require("report.escape")
local trouble = require("trouble")

local print = {}

---For a command that prints no report.
---@type CommandOption
print.format_option =
  { name = "format", value = "FORMAT", choices = { "text", "json" }, default = "text", about = "text or json" }

---A later flush can succeed although a write has failed, so each is looked at.
---@param done any
---@param problem string?
local function require_written(done, problem)
  if not done then
    trouble.raise("hlorules: cannot write the output: %s", problem)
  end
end

---@param text string that is escaped already
function print.raw(text)
  require_written(io.stdout:write(text))
end

function print.flush()
  require_written(io.stdout:flush())
end

---@param format string
---@param ... any
function print.line(format, ...)
  print.raw(escape.terminal(format:format(...)) .. "\n")
end

---@param value table
function print.json(value)
  print.raw(escape.json(require("native.json").encode(value, 2)) .. "\n")
end

---@param message string a Trouble's
function print.error(message)
  print.flush()
  io.stderr:write(escape.terminal_lines(message), "\n")
end

return print
