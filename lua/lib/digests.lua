-- The rewrite that puts a digest in the place of a kernel.

local digests = {}

local PREFIX = "kernel "

---What cannot be read stays as it is, so equal kernels may then differ, but never the reverse.
---@param read fun(value: string): string?, string? gives all that counts of a kernel, or else nil and a note
---@return fun(value: string): string?, string?
function digests.rewrite(read)
  return function(value)
    local content, note = read(value)
    if content then
      return PREFIX .. hlo.hash(content)
    elseif value:sub(1, #PREFIX) == PREFIX then
      -- Left as it is, it could equal what another kernel is rewritten to.
      return PREFIX .. "that cannot be read " .. hlo.hash(value)
    end
    return nil, note
  end
end

return digests
