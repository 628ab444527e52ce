---@meta native.bytes
-- Searching a whole dump. `string.find` stops wherever a key's first byte is, which is slow when that is common.

local bytes = {}

---@param text string
---@param key string not empty
---@param from integer? 1 or more
---@return integer? position where the key first starts
function bytes.find(text, key, from) end

return bytes
