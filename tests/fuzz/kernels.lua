-- What fuzz_kernels.c checks of each input. Its first bytes choose the reader.

local codec = require("native.codec")
local project = require("project").open(".")
local sandbox = require("rules.sandbox")

local function library(name)
  return sandbox.require(project, "lib." .. name)
end

local kernel, mosaic, triton_call = library("kernel"), library("mosaic"), library("triton_call")
local sample = codec.base64_decode(library("sample_kernels").base)
-- Attributes are read only where two kernels have the same operation, so mutants of a seed must meet that seed.
local relatives = {}
for index, name in ipairs({ "attributes", "tpu", "triton" }) do
  local file <close> = assert(io.open("tests/fuzz/seeds/kernels/" .. name, "rb"))
  relatives[index] = file:read("a")
end

local function check_payload(reader, payload, other)
  local digest, note = reader.digest(payload)
  assert(digest or note or payload == "<mosaic_body>", "a fallback is told")
  assert(not digest or (reader.digest(digest) or digest) ~= digest, "no payload can spell out another's digest")
  local scrubbed = reader.scrub(payload)
  assert(not scrubbed or digest and reader.digest(scrubbed) == digest, "scrubbing keeps the digest")
  if digest and not payload:find("^kernel ") then
    assert(reader.describe(other, payload)[2], "what has a digest can be described")
  end
end

local function check_spelling(canonical, text)
  local ok, once = pcall(canonical, text)
  assert(ok or once:find("devices are not supported$") or once:find("too large a number$"), once)
  assert(not ok or not once or (canonical(once) or once) == once, "the canonical spelling is its own")
end

return function(data)
  if data:find("^ML") then
    check_payload(kernel, data, sample)
    for _, relative in ipairs(kernel.digest(data) and relatives or {}) do
      assert(kernel.describe(relative, data)[2], "what has a digest can be described")
    end
    kernel.scrub_locations(data)
  elseif data:find("^[{%[m]") then
    check_spelling(library("sharding").canonical, data)
    check_spelling(library("replica_groups").canonical, data)
    library("sharding_metadata").strip(data)
  else
    local packed = data:find("^x") and data or codec.deflate(data)
    check_payload(triton_call, packed, packed)
    check_payload(mosaic, data, data)
  end
end
