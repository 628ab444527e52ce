-- `filecheck: FILE` runs LLVM's FileCheck on the dump or on its normalised form.

local fs = require("native.fs")
local hlo = require("native.hlo")
local process = require("native.process")
local result = require("expect.result")
local schema = require("config.schema")
local yaml = require("config.yaml")

local PROGRAM_VARIABLE = "HLORULES_FILECHECK"
local TIMEOUT_SECONDS = 300
local MISMATCH, NOT_RUN = 1, 127
local SHOWN_LINES, SHOWN_WIDTH = 30, 200

---@param node YamlNode
---@return string
local function prefix(node)
  return schema.string(node):match("^%a[%w_-]*$") or schema.mismatch(node, "a prefix, such as CHECK")
end

---@param subject Subject
---@param input "dump"|"normalized"|nil
---@return string
local function input_text(subject, input)
  if input ~= "normalized" then
    -- FileCheck takes CRLF for LF, but a byte-order mark for text.
    return ((subject.source.text or hlo.read(subject.source)):gsub("^\xEF\xBB\xBF", ""))
  end
  local rules, pieces = require("rules.load").compile(subject.project, subject.profile.rules), {}
  hlo.normalize(hlo.load(subject.source, { rules = rules.set }), function(piece)
    pieces[#pieces + 1] = piece
  end)
  return table.concat(pieces)
end

---The start of FileCheck's output, with the names that the user knows in place of the copies'.
---@param output string
---@param names table<string, string>
---@return string
local function excerpt(output, names)
  local lines = {}
  for line in output:gmatch("[^\n]+") do
    local copy, rest = line:match("^(.-)(:%d+:%d+: .*)")
    lines[#lines + 1] = names[copy] and names[copy] .. rest or line:sub(1, SHOWN_WIDTH)
    if #lines == SHOWN_LINES then
      break
    end
  end
  return table.concat(lines, "\n")
end

---@param node YamlNode the assertion
---@param checks ProjectFile
---@param given {input: string?, prefixes: string[]?}
---@param subject Subject
---@return AssertionResult
local function run_filecheck(node, checks, given, subject)
  local program = os.getenv(PROGRAM_VARIABLE) or subject.profile.env[PROGRAM_VARIABLE] or "FileCheck"
  local job <close>, folder = process.open()
  local checks_copy, input_copy = folder .. "/checks", folder .. "/input"
  fs.create(checks_copy, checks.content)
  fs.create(input_copy, input_text(subject, given.input))
  local prefixes = "--check-prefixes=" .. table.concat(given.prefixes or { "CHECK" }, ",")
  process.start(job, {
    arguments = { program, checks_copy, "--input-file=" .. input_copy, prefixes, "--dump-input=never" },
    timeout = TIMEOUT_SECONDS,
  })
  local ending = process.finish(job)
  local output = excerpt(ending.output, { [checks_copy] = checks.path, [input_copy] = given.input or "dump" })
  if ending.status == NOT_RUN then
    yaml.refuse(node, "cannot run '%s'; install FileCheck, or name it: %s=FileCheck-14", program, PROGRAM_VARIABLE)
  elseif ending.status ~= 0 and ending.status ~= MISMATCH then
    local cause = ending.timed_out and ("stopped after %d seconds"):format(TIMEOUT_SECONDS) or ending.signal or output
    yaml.refuse(node, "%s could not check %s: %s", program, checks.path, cause)
  end
  return result.new(ending.status == 0, ending.status == MISMATCH and output or nil)
end

---@type AssertionKind
return {
  keys = { input = schema.choice({ "dump", "normalized" }), prefixes = schema.one_or_more(prefix) },
  prepare = function(value, given, context)
    local checks = context.read_file(value)
    return {
      name = "filecheck " .. value.text,
      run = function(_, session)
        return { run_filecheck(context.node, checks, given, session.subject) }
      end,
    }
  end,
}
