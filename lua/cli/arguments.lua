-- Finding a command, and reading its options as it declares them.

local host = require("native.host")
local trouble = require("trouble")

local line = {}

---@type CommandOption[]
local COMMON_OPTIONS = {
  { name = "profile", value = "NAME", default = "default", about = "the profile whose rules and settings apply" },
  { name = "directory", short = "C", value = "DIR", about = "the project's root (default: found upward from here)" },
  { name = "help", short = "h", about = "show this help" },
}

---@return string[]
function line.command_names()
  local names = {}
  for index, path in ipairs(host.list_embedded("lua/commands/")) do
    names[index] = path:match("([^/]+)%.lua$")
  end
  return names
end

---@param name string
---@return Command
function line.command(name)
  if not host.embedded("lua/commands/" .. name .. ".lua") then
    trouble.raise("hlorules: unknown command '%s'%s", name, trouble.nearest(name, line.command_names()))
  end
  return (require("commands." .. name))
end

---Removes the command's name from the arguments. The common options may come before it.
---@param arguments string[]
---@return string?
function line.take_command(arguments)
  local index = 1
  while arguments[index] and arguments[index]:find("^%-") do
    local word = arguments[index]
    index = index + ((word == "-C" or word == "--profile" or word == "--directory") and 2 or 1)
  end
  return arguments[index] and table.remove(arguments, index)
end

---@param command Command
---@return CommandOption[]
function line.options(command)
  local own = command.options or {}
  return table.move(COMMON_OPTIONS, 1, #COMMON_OPTIONS, #own + 1, { table.unpack(own) })
end

---@param option CommandOption
---@param text string?
---@return any value
---@return string? expected what the text should have been, when there is no value
local function convert(option, text)
  if not text then
    return true
  elseif option.integer then
    local value, min, max = text:find("^%-?%d+$") and math.tointeger(text), option.integer.min, option.integer.max
    local range = max and ("from %d to %d"):format(min, max) or ("of %d or more"):format(min)
    return value and value >= min and value <= (max or value) and value, "a whole number " .. range
  elseif option.number then
    local value = tonumber(text)
    return value and value >= 0 and value < math.huge and value, "a finite number that is not negative"
  elseif option.choices then
    for _, choice in ipairs(option.choices) do
      if choice == text then
        return text
      end
    end
    return nil, "one of " .. table.concat(option.choices, ", ")
  end
  return text
end

---@param option CommandOption
---@return string
local function key_of(option)
  return (option.name:gsub("%-", "_"))
end

---@param problem string
---@param options CommandOption[]
---@return string
local function with_nearest_option(problem, options)
  local unknown, names = problem:match("^unknown option (%-%-[^=]*)"), {}
  for index, option in ipairs(options) do
    names[index] = "--" .. option.name
  end
  return problem .. (unknown and trouble.nearest(unknown, names) or "")
end

---@param name string
---@param command Command
---@param arguments string[]
---@return string[] operands
---@return table<string, any> values
function line.parse(name, command, arguments)
  ---@param problem string
  local function refuse(problem)
    trouble.raise("hlorules %s: %s\nusage: hlorules %s [OPTIONS] %s", name, problem, name, command.usage)
  end

  local options, values = line.options(command), {}
  local found, operands = host.parse_options(arguments, options)
  if not found then
    refuse(with_nearest_option(operands, options))
  end
  for _, option in ipairs(options) do
    values[key_of(option)] = option.repeated and {} or option.default
  end
  for _, given in ipairs(found) do
    local value, expected = convert(given.option, given.value)
    if not value then
      refuse(("--%s takes %s, not '%s'"):format(given.option.name, expected, given.value))
    elseif given.option.repeated then
      table.insert(values[key_of(given.option)], value)
    else
      values[key_of(given.option)] = value
    end
  end
  if not values.help and (#operands < command.operands.min or #operands > (command.operands.max or #operands)) then
    refuse(#operands < command.operands.min and "too few operands" or "too many operands")
  end
  return operands, values
end

return line
