-- Each of these makes the device wait for the host, or moves an array across to it.

local entry_arrays = require("query.entry_arrays")

local HOST_SPACE = "S(5)"
local HOST_MEMORY = "*[*]{*" .. HOST_SPACE .. "*}"

local TRANSFERS = {
  { opcode = { "infeed", "outfeed" } },
  { opcode = { "send", "recv" }, fields = { is_host_transfer = "true" } },
  { target = { "xla_*python_*_callback", "xla_buffer_python_*", "MoveToHost", "MoveToDevice", "HostExecute" } },
  { target = "annotate_device_placement", fields = { ["frontend_attributes._xla_buffer_placement"] = "*host" } },
  { opcode = { "call", "custom-call" }, fields = { ["frontend_attributes._xla_compute_type"] = "host" } },
  { opcode = "async-start", fields = { async_execution_thread = "host" } },
  { opcode = { "copy", "dynamic-update-slice", "slice", "dynamic-slice" }, shape = HOST_MEMORY },
  { opcode = { "copy", "slice", "dynamic-slice" }, operands = { { shape = HOST_MEMORY } } },
}

-- These may take much and give only a token.
local SENDS_ITS_OPERANDS = { outfeed = true, call = true, ["custom-call"] = true, ["async-start"] = true }

---@param transfer QueryInstruction
---@return number
local function bytes_moved(transfer)
  local sent = 0
  for _, operand in ipairs(SENDS_ITS_OPERANDS[transfer.opcode] and transfer.operands or {}) do
    sent = sent + operand.shape.bytes
  end
  return math.max(sent, transfer.shape.bytes)
end

---For the CPU, jax writes no moves, and only the header says which arguments and results are in host memory.
---@param module QueryModule
---@param found QueryInstruction[]
local function add_placed_by_header(module, found)
  local layouts = module:field("entry_computation_layout")
  if
    type(layouts) ~= "string"
    or not layouts:find(HOST_SPACE, 1, true)
    or module:count({ target = { "annotate_device_placement", "MoveToHost", "MoveToDevice" } }) > 0
    or module:count({ shape = HOST_MEMORY }) > 0
  then
    return
  end
  local arrays, given, position = entry_arrays.taken(module), entry_arrays.given(module), 0
  table.move(given, 1, #given, #arrays + 1, arrays)
  for after_dimensions in layouts:gmatch("%]([^[]*)") do
    position = position + 1
    local array = after_dimensions:find(HOST_SPACE, 1, true) and arrays[position]
    found[#found + 1] = array and array.holder
  end
end

---@type ReadyCheck
return {
  stage = "after",
  offence = "crossing to or from the host",
  bytes = bytes_moved,
  find = function(module)
    local found = {}
    for _, selector in ipairs(TRANSFERS) do
      local more = module:find(selector)
      table.move(more, 1, #more, #found + 1, found)
    end
    add_placed_by_header(module, found)
    return found
  end,
}
