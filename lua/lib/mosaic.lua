-- The body of a Pallas TPU kernel, which is MLIR bytecode in base64.

local digests = require("lib.digests")
local kernel = require("lib.kernel")

local mosaic = {}

---@param body string
---@return string? content
---@return string? note
local function read(body)
  local data = hlo.base64_decode(body)
  if body == "<mosaic_body>" then
    return nil
  elseif not data then
    return nil, "a kernel is compared byte for byte, because its body is not base64"
  end
  return kernel.read(data)
end

mosaic.digest = digests.rewrite(read)

---@param a string
---@param b string
---@return string[]
function mosaic.describe(a, b)
  return kernel.describe(hlo.base64_decode(a) or a, hlo.base64_decode(b) or b)
end

---@param scrub fun(data: string): string?
---@return fun(text: string): string?
local function in_base64(scrub)
  return function(text)
    local scrubbed = scrub(hlo.base64_decode(text) or "")
    return scrubbed and hlo.base64_encode(scrubbed)
  end
end

mosaic.scrub, mosaic.scrub_locations = in_base64(kernel.scrub), in_base64(kernel.scrub_locations)

return mosaic
