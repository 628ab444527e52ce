local print = require("report.print")
local trouble = require("trouble")

local GENERATORS = { man = "cli.manual", bash = "cli.complete_bash", zsh = "cli.complete_zsh" }

---@type Command
return {
  about = "print the man page, or completion for a shell",
  usage = "man | bash | zsh",
  operands = { min = 1, max = 1 },
  options = {},
  examples = { "hlorules generate man | man -l -", 'eval "$(hlorules generate bash)"' },
  run = function(invocation)
    local kind = invocation.operands[1]
    if not GENERATORS[kind] then
      trouble.raise("hlorules generate: expected man, bash or zsh, not '%s'", kind)
    end
    print.raw(require(GENERATORS[kind])())
    return 0
  end,
}
