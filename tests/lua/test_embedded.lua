local tests = {}

function tests.a_module_is_loaded_once()
  for _, name in ipairs({ "lpeg", "native.host", "cli.shell" }) do
    assert(type(require(name)) == "table" and require(name) == require(name), name)
  end
end

function tests.no_file_of_the_machine_is_a_module()
  assert(io.open("lua/types/rule.lua")):close()
  local found, problem = pcall(require, "types.rule")
  assert(not found and problem:find("no module 'types.rule' is embedded", 1, true), problem)
end

function tests.an_embedded_module_fails_at_the_file_and_line_of_its_source()
  local _, embedded = pcall(require("trouble").distance, "a")
  local _, from_source = pcall(dofile("lua/trouble.lua").distance, "a")
  assert(embedded:match("^lua/trouble%.lua:%d+: ") == assert(from_source:match("^.-:%d+: ")), embedded)
end

function tests.taking_out_names_changes_no_instruction_constant_or_line()
  local without_names = dofile("lua/embed/without_names.lua")
  local paths = require("native.host").list_embedded("lua/report/")
  assert(#paths > 10)
  for _, path in ipairs(paths) do
    local whole = assert(loadfile(path))
    local code = without_names(string.dump(whole))
    local bare = assert(load(code))
    assert(#code < #string.dump(whole) and string.dump(bare, true) == string.dump(whole, true), path)
    local lines = debug.getinfo(bare, "L").activelines
    for line in pairs(debug.getinfo(whole, "L").activelines) do
      assert(lines[line], path)
    end
  end
end

return tests
