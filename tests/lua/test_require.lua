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

return tests
