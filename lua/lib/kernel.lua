-- What the rules for kernels in MLIR bytecode do with one: digest it, describe a change, remove its paths.

local bytes = require("lib.mlir.bytes")
local digests = require("lib.digests")
local file = require("lib.mlir.file")
local program = require("lib.mlir.program")

local kernel = {}

---@param data string
---@return string? content all that counts of it
---@return string? note when it cannot be read
function kernel.read(data)
  local walk, reason = bytes.attempt(program.walk, data)
  if not walk then
    return nil, ("a kernel is compared byte for byte, because %s"):format(reason)
  end
  return walk.text
end

kernel.digest = digests.rewrite(kernel.read)

---@param a string
---@param b string
---@return string[]
function kernel.describe(a, b)
  local lines, reason = bytes.attempt(function()
    local listing = require("lib.mlir.listing")
    return require("lib.kernel_changes").describe(listing.read(a), listing.read(b))
  end)
  return lines or { ("a kernel's bytes differ, perhaps only in source locations: %s"):format(reason) }
end

---@param source MlirFile the strings that its digests cover are kept
---@return string?
local function shorten_paths(source)
  local locations = require("lib.mlir.locations")
  local names, strings, changed = locations.file_names(source), {}, false
  for index = 0, source.string_count - 1 do
    local text = source.tables:bytes("S", index)
    local is_program = source.tables:is_digested("S", index) or source.dialect_strings[index]
    strings[index + 1] = names[index] and not is_program and locations.base_name(text) or text
    changed = changed or strings[index + 1] ~= text
  end
  return changed and file.with_strings(source, strings) or nil
end

---Cuts the folders off the file names that only locations use.
---@param data string
---@return string? scrubbed nil when there is nothing to cut, or the kernel cannot be read
function kernel.scrub(data)
  return (bytes.attempt(function()
    return shorten_paths(program.walk(data).source)
  end))
end

---The same, for a file that holds a kernel's locations and no program.
---@param data string
---@return string? scrubbed
function kernel.scrub_locations(data)
  return (bytes.attempt(function()
    return shorten_paths(file.read(data))
  end))
end

return kernel
