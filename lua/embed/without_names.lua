-- Takes the names of locals and upvalues out of Lua 5.4 bytecode: they are a third of the time that it takes to load.
-- Lua's own stripping would also take the files and lines that errors and tracebacks give.

local HEADER_BYTES = 16 + string.packsize("jn") -- with the main function's count of upvalues
local INSTRUCTION_BYTES, UPVALUE_BYTES = 4, 3
local NUMBER_BYTES = { [3] = string.packsize("j"), [19] = string.packsize("n") } -- by a constant's tag
local IS_STRING = { [4] = true, [20] = true }
local NO_ITEMS = "\x80"

---@param code string
---@return string
return function(code)
  local position, kept, kept_from = 1 + HEADER_BYTES, {}, 1

  ---Seven bits to a byte, of which the last has its high bit set.
  ---@return integer
  local function read_size()
    local size = 0
    repeat
      local byte = code:byte(position)
      size, position = size << 7 | byte & 0x7f, position + 1
    until byte >= 0x80
    return size
  end

  ---@param bytes integer
  local function skip(bytes)
    position = position + bytes
  end

  ---@param count integer
  local function skip_sizes(count)
    for _ = 1, count do
      read_size()
    end
  end

  local function skip_string()
    skip(math.max(read_size() - 1, 0))
  end

  local function read_function()
    skip_string() -- the file
    skip_sizes(2) -- the first and last line
    skip(3) -- parameters and stack size
    skip(read_size() * INSTRUCTION_BYTES)
    for _ = 1, read_size() do
      local tag = code:byte(position)
      skip(1 + (NUMBER_BYTES[tag] or 0))
      if IS_STRING[tag] then
        skip_string()
      end
    end
    skip(read_size() * UPVALUE_BYTES)
    for _ = 1, read_size() do
      read_function()
    end
    skip(read_size()) -- each instruction's step in lines
    skip_sizes(2 * read_size()) -- absolute lines
    kept[#kept + 1] = code:sub(kept_from, position - 1) .. NO_ITEMS .. NO_ITEMS
    for _ = 1, read_size() do
      skip_string() -- a local
      skip_sizes(2)
    end
    for _ = 1, read_size() do
      skip_string() -- an upvalue
    end
    kept_from = position
  end

  read_function()
  assert(position == #code + 1, "this is not the bytecode of Lua 5.4")
  return table.concat(kept)
end
