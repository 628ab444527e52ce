-- What an instruction calls, under the name that its author gave.

local callee = {}

local XLA_WORDS = { clone = true, sunk = true }

---`my.op.1.clone` is `my.op`. A dot elsewhere is the author's.
---@param name string
---@return string
local function without_suffixes(name)
  local last = #name
  -- From the end, since a pattern that is anchored only there takes quadratic time.
  for reversed in name:reverse():gmatch("([^.]*)%.?") do
    local part = reversed:reverse():gsub("_spmd$", "")
    if #reversed + 1 >= last or not (XLA_WORDS[part] or part:find("^%d+$")) then
      break
    end
    last = last - #reversed - 1
  end
  return name:sub(1, last)
end

---@param opcode string?
---@param text string the instruction as written, in its first line
---@return string? name nil unless it is a call or a custom call
function callee.name(opcode, text)
  local line = text:match("^[^\n]*")
  if opcode == "custom-call" then
    return line:match('custom_call_target="([^"]+)"')
  end
  local computation = opcode == "call" and line:match("to_apply=%%?([^,%s]+)")
  -- A composite's own name may end in a number, which would pass for XLA's.
  return computation and (line:match('[{,]%s*composite%.name="([^"]+)"') or without_suffixes(computation)) or nil
end

return callee
