-- A Triton kernel that was compiled while JAX lowered it: a compressed TritonAnyKernelCall, which holds its PTX.

local digests = require("lib.digests")
local protobuf = require("lib.protobuf")

local triton_call = {}

-- Field numbers, from jaxlib's triton.proto.
local ANY_CALL, ANY_AUTOTUNED, ANY_NAME = 1, 2, 4
local AUTOTUNED_NAME, AUTOTUNED_CONFIGS = 1, 2
local CONFIG_CALL, CALL_KERNEL = 1, 1
local KERNEL_NAME, KERNEL_PTX, KERNEL_IR = 1, 4, 5

local DEBUG_LINES = { "^%.loc%s", "^%.file%s", "^%$L__tmp%d+:$", "^%$L__func_%l+%d+:$", "^$" }

---@return string
local function nothing()
  return ""
end

---@param code string a line, without its comment and spaces
---@return boolean
local function is_debug_line(code)
  for _, pattern in ipairs(DEBUG_LINES) do
    if code:find(pattern) then
      return true
    end
  end
  return false
end

---@param ptx string
---@return string? stripped nil unless it is PTX; on ROCm the field holds a file's name
local function without_debug_info(ptx)
  local kept, in_debug_section = {}, false
  for line in ptx:gmatch("[^\n]+") do
    local code = line:sub(1, (line:find("//", 1, true) or #line + 1) - 1)
    code = code:match("^.*%S", code:find("%S") or #code + 1) or ""
    if in_debug_section or code:find("^%.section%s+%.debug_") then
      in_debug_section = not code:find("}", 1, true)
    elseif not is_debug_line(code) then
      kept[#kept + 1] = code .. "\n"
    end
  end
  local code = table.concat(kept)
  return not in_debug_section and code:find("^%.version%s") and code or nil
end

---Only where it is sure to be the name: a kernel may be called `add`.
---@param ptx string
---@return string?
local function without_name(ptx)
  local code = without_debug_info(ptx)
  local _, entries = (code or ""):gsub("%.entry%s", "")
  if entries ~= 1 then
    return code
  end
  local name = code:match("%.entry%s+([%w_$]*)"):gsub("%p", "%%%0")
  return (code:gsub("(%.entry%s+)" .. name, "%1@"):gsub("%f[%w_$]" .. name .. "_param_", "@_param_"))
end

---@param edits table<integer, function>
---@return fun(message: string): string?
local function message(edits)
  return function(data)
    return protobuf.edit(data, edits)
  end
end

---The IR is left out: it is there for reading, with its locations, and the PTX is what runs.
---@param opaque string
---@param edit_ptx fun(ptx: string): string?
---@param edit_name (fun(name: string): string)?
---@return string? call nil unless every kernel in it has PTX
local function edit(opaque, edit_ptx, edit_name)
  local call = message({
    [CALL_KERNEL] = function(kernel)
      local has_ptx = false
      local edited = protobuf.edit(kernel, {
        [KERNEL_NAME] = edit_name,
        [KERNEL_IR] = nothing,
        [KERNEL_PTX] = function(ptx)
          has_ptx = true
          return edit_ptx(ptx)
        end,
      })
      return has_ptx and edited or nil
    end,
  })
  local autotuned = message({ [AUTOTUNED_NAME] = edit_name, [AUTOTUNED_CONFIGS] = message({ [CONFIG_CALL] = call }) })
  local data = hlo.inflate(opaque)
  return data and protobuf.edit(data, { [ANY_CALL] = call, [ANY_AUTOTUNED] = autotuned, [ANY_NAME] = edit_name })
end

---@param opaque string
---@return string? content
---@return string? note
local function read(opaque)
  local call = edit(opaque, without_name, nothing)
  if not call then
    return nil, "a compiled Triton kernel is compared byte for byte, because no PTX was found in it"
  end
  return call
end

triton_call.digest = digests.rewrite(read)

---@param opaque string
---@return KernelListing?
local function listing(opaque)
  local result = { operations = {} }
  local call = edit(opaque, function(ptx)
    local code = without_name(ptx)
    result.name = result.name or ptx:match("%.entry%s+([%w_$]+)")
    for line in (code or ""):gmatch("[^\n]+") do
      local name, operands = line:gsub("^@%S+%s+", ""):match("^(%l[%w.:_]*)(.*)")
      -- Registers are wiring.
      result.operations[#result.operations + 1] = name and { name = name, content = name .. operands:gsub("%%%w+", "") }
    end
    return code
  end)
  return call and result
end

---@param a string
---@param b string
---@return string[]?
function triton_call.describe(a, b)
  local before, after = listing(a), listing(b)
  return before and after and require("lib.kernel_changes").describe(before, after)
end

---@param opaque string
---@return string?
function triton_call.scrub(opaque)
  local call = edit(opaque, without_debug_info)
  return call and hlo.deflate(call)
end

return triton_call
