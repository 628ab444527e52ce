local codec = require("native.codec")
local project = require("project").open(".")
local sandbox = require("rules.sandbox")

local escapes = require("lib.escapes")
local field = sandbox.require(project, "lib.protobuf").field
local kernel = sandbox.require(project, "lib.kernel")
local samples = sandbox.require(project, "lib.sample_kernels")
local triton_call = sandbox.require(project, "lib.triton_call")

local base, moved = codec.base64_decode(samples.base), codec.base64_decode(samples.moved)
local tests = {}

local function with_byte(data, position, value)
  return data:sub(1, position - 1) .. string.char(value) .. data:sub(position + 1)
end

function tests.a_cut_off_kernel_falls_back_with_a_note()
  for length = 0, #base - 1 do
    local digest, note = kernel.digest(base:sub(1, length))
    assert(not digest and note:find("byte for byte"), length)
  end
end

function tests.damage_never_raises_and_scrubbing_never_changes_a_digest()
  math.randomseed(1)
  for _ = 1, 1500 do
    local damaged = with_byte(moved, math.random(5, #moved), math.random(2) == 1 and math.random(0, 255) or 0)
    local digest, scrubbed = kernel.digest(damaged), kernel.scrub(damaged)
    assert(not scrubbed or digest and kernel.digest(scrubbed) == digest)
    assert(#kernel.describe(base, damaged) > 0)
  end
end

function tests.a_path_that_the_program_uses_too_is_kept()
  -- Makes the key `by` refer to the string that names the file.
  local position = assert(moved:find("\x05\x0D\x11", 1, true))
  local shared = with_byte(moved, position + 1, 0x0F)
  assert(kernel.digest(shared) and kernel.digest(shared) ~= kernel.digest(moved))
  assert(kernel.scrub(shared) == nil)
end

function tests.a_change_names_the_kernel_and_its_operations()
  local lines = kernel.describe(moved, (base:gsub("scale", "shift")))
  assert(table.concat(lines, "; ") == "kernel b -> a; added: k.shift at k.py:3; removed: k.scale at k.py:9")
  lines = kernel.describe(base, codec.base64_decode(samples.edited))
  assert(table.concat(lines, "; ") == "kernel a; modified: k.scale at k.py:3; k.scale by: 2 -> 3")
end

local function seed(name)
  local file <close> = assert(io.open("tests/fuzz/seeds/kernels/" .. name, "rb"))
  return file:read("a")
end

function tests.a_kernel_of_newer_jax_is_read_and_its_locations_are_scrubbed()
  assert(kernel.digest(seed("tpu-affine-map")))
  local rules = require("rules.load").compile(project, { { name = "mosaic-body" } })
  local config = ('{"debug_locations": "%s"}'):format(codec.base64_encode(seed("tpu-locations")))
  local stored = codec.base64_decode(require("rules.scrub").text(rules, config):match(': "(.*)"'))
  assert(seed("tpu-locations"):find("/home/ada") and not stored:find("/home/ada") and stored:find("model.py"))
end

-- The seed has the kernels `first` and `second`, an index map, and an attribute of each kind that has a text.
function tests.a_change_is_told_with_its_function_and_attribute()
  local lines = kernel.describe(seed("attributes"), (seed("attributes"):gsub("<fast>", "<slow>")))
  local expected = "kernel second; modified: k.op; k.op nested[0].mode: #k.mode<fast> -> #k.mode<slow>"
  assert(table.concat(lines, "; ") == expected)
end

function tests.a_damaged_attribute_never_hides_the_operations()
  local whole = seed("attributes")
  for position = 5, #whole do
    for _, value in ipairs({ 0, 1, 255, whole:byte(position) ~ 2, whole:byte(position) ~ 16 }) do
      local damaged = with_byte(whole, position, value)
      local text = table.concat(kernel.describe(whole, damaged), "; ")
      assert(not kernel.digest(damaged) or text:find("^kernel .*; "), position)
    end
  end
end

function tests.a_kernel_past_the_limit_is_not_read()
  local digest, note = kernel.digest(base .. ("\0"):rep(16 << 20))
  assert(not digest and note:find("larger than 16 MB"))
end

local mlir_file, varint = sandbox.require(project, "lib.mlir.file"), require("lib.mlir.bytes").encode_varint

local function with_operations(ir)
  local source, strings = mlir_file.read(base), {}
  for index = 1, source.string_count do
    strings[index] = source.tables:bytes("S", index - 1)
  end
  source.sections[4] = ir
  return mlir_file.with_strings(source, strings)
end

function tests.regions_nest_up_to_the_limit()
  -- A block of one operation, which has one region of one block.
  local level, empty_block = "\5" .. "\3\16\1" .. "\5\3\1", "\1"
  assert(kernel.digest(with_operations(level:rep(150) .. empty_block)))
  for _, depth in ipairs({ 151, 1000000 }) do
    local digest, note = kernel.digest(with_operations(level:rep(depth) .. empty_block))
    assert(not digest and note:find("nests too deep"))
  end
end

function tests.a_kernel_of_millions_of_operations_is_read()
  local count = 4000000
  local ir = varint(count << 1) .. ("\3\0\1"):rep(count - 1)
  local digest = assert(kernel.digest(with_operations(ir .. "\3\0\1")))
  assert(assert(kernel.digest(with_operations(ir .. "\1\0\1"))) ~= digest)
end

function tests.escapes_give_back_any_bytes()
  math.randomseed(2)
  local signs = { "\\", '"', "'", "\n", "\0", "\255", "0", "7", "8", "a", "F", "n", "x" }
  for _ = 1, 1000 do
    local text = ("."):rep(6):gsub(".", function()
      return signs[math.random(#signs)]
    end)
    assert(escapes.from_c(escapes.to_c(text)) == text and escapes.from_mlir(escapes.to_mlir(text)) == text)
  end
end

function tests.stored_text_has_no_folder_in_any_spelling()
  local rules = require("rules.load").compile(project, { { name = "mosaic-body" }, { name = "triton-body" } })
  local scrubbed = kernel.scrub(moved)
  assert(moved:find("/home/b") and not scrubbed:find("/home/b") and scrubbed:find("k.py"))
  local function dump(data)
    local json = ('{"custom_call_config": {"body": "%s"}}'):format(codec.base64_encode(data))
    local mlir = ('{ir = "%s", name = "\\22"}'):format(escapes.to_mlir(data))
    local spellings = { json, mlir, '"' .. escapes.to_c(json) .. '"', '"' .. escapes.to_c(mlir) .. '"' }
    return 'op_name="body" backend_config=' .. table.concat(spellings, "\n backend_config=") .. ', x={"body":"é\\q"}'
  end
  assert(require("rules.scrub").text(rules, dump(moved)) == dump(scrubbed))
end

local PTX = [[
// Generated
.version 8.8
.visible .entry NAME(
	.param .u64 NAME_param_0
)
{
	.loc	1 LINE 0    // k.py:LINE:0
$L__func_begin0:
	ld.param.b64 	%rd1, [NAME_param_0];
$L__tmpLINE:
	OPERATION.f32 	%r2, %r1, %r1;
$L__func_end0:
}
	.file	1 "/FOLDER/k.py"
	.section	.debug_info
	{
.b8 LINE   // DW_AT_call_line
	}
	.section	.debug_macinfo	{	}
]]

local function compiled(name, operation, line, warps)
  local ptx = PTX:gsub("%u+", { NAME = name, OPERATION = operation, LINE = line, FOLDER = "home" .. line })
  local call = field(1, field(1, name) .. "\x10" .. string.char(warps or 4) .. field(4, ptx) .. field(5, "/home/k.py"))
  return codec.deflate(field(2, field(1, name) .. field(2, field(1, call))) .. field(4, name))
end

function tests.compiled_triton_counts_without_its_debug_information()
  local first = compiled("a", "add", 5)
  local digest = assert(triton_call.digest(first))
  assert(triton_call.digest(compiled("b", "add", 77)) == digest)
  assert(triton_call.digest(compiled("a", "mul", 5)) ~= digest)
  assert(triton_call.digest(compiled("a", "add", 5, 8)) ~= digest)
  assert(triton_call.digest(triton_call.scrub(first)) == digest)
  assert(not codec.inflate(triton_call.scrub(first)):find("home"))
  local lines = triton_call.describe(first, compiled("a", "mul", 5))
  assert(table.concat(lines, "; ") == "kernel a; added: mul.f32; removed: add.f32")
end

function tests.compiled_triton_without_ptx_falls_back()
  for _, kernel_fields in ipairs({ field(4, "/tmp/a.hsaco") .. field(5, "ir"), field(5, "ir"), "\x22\x7F" }) do
    local digest, note = triton_call.digest(codec.deflate(field(1, field(1, kernel_fields))))
    assert(not digest and note:find("byte for byte"))
  end
  assert(not triton_call.digest("not zlib"))
end

-- The bytes are those that jaxlib 0.10 and 0.12 write for a module that has only a name.
function tests.a_modules_name_is_its_first_property_in_both_layouts()
  for _, blob in ipairs({ "\3\1", "\3\1\1" }) do
    local attributes = sandbox.require(project, "lib.mlir.properties").read("builtin.module", blob, 6)
    assert(#attributes == 1 and attributes[1].name == "sym_name", attributes[1].name)
  end
end

return tests
