local hlo = require("native.hlo")
local print = require("report.print")

---@type Command
return {
  about = "print the canonical form of a dump, which is all that diff compares",
  usage = "FILE",
  operands = { min = 1, max = 1 },
  options = {},
  examples = { "hlorules normalize refs/stable-image/llama3_8b/jit_train_step.after.hlo.zst | less" },
  run = function(invocation)
    local profile = require("config.profile").load(invocation.project, invocation.options.profile)
    local rules = require("rules.load").compile(invocation.project, profile.rules)
    local module <close> = hlo.load(invocation.operands[1], { rules = rules.set })
    -- Strings are written with escapes, but a control character may also sit outside them.
    local escape = require("native.host").is_terminal(1) and require("report.escape").terminal_lines
    hlo.normalize(module, function(text)
      print.raw(escape and escape(text) or text)
    end)
    return 0
  end,
}
