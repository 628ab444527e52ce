-- Each of these makes the device wait for the host, or moves an array across to it.

local HOST_MEMORY = "*[*]{*S(5)*}"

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

---An outfeed or a callback may take much and give only a token. Of a sliced array, only the slice crosses.
---@param transfer QueryInstruction
---@return number
local function bytes_moved(transfer)
  local taken = 0
  for _, operand in ipairs(transfer.opcode:find("slice") and {} or transfer.operands) do
    taken = taken + operand.shape.bytes
  end
  return math.max(taken, transfer.shape.bytes)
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
    return found
  end,
}
