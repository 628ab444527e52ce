local hlo = require("native.hlo")
local print = require("report.print")

---@type Command
return {
  about = "print hashes, which are equal exactly when diff says same",
  usage = "FILE...",
  operands = { min = 1 },
  options = { print.format_option },
  examples = { "hlorules hash dump/*after_optimizations.txt", "zcat step.hlo.gz | hlorules hash -" },
  run = function(invocation)
    local profile = require("config.profile").load(invocation.project, invocation.options.profile)
    local rules = require("rules.load").compile(invocation.project, profile.rules)
    local files = {}
    for index, summary in ipairs(hlo.summarize(rules.set, invocation.operands)) do
      files[index] = { path = invocation.operands[index], hash = summary.hash, unseen = summary.unseen }
    end
    if invocation.options.format == "json" then
      print.json({ files = files })
      return 0
    end
    local escape = require("report.escape")
    for _, file in ipairs(files) do
      print.line("%s  %s", file.hash, file.path)
      for _, hidden in ipairs(file.unseen) do
        io.stderr:write(escape.terminal(("%s: not in the hash: %s"):format(file.path, hidden)), "\n")
      end
    end
    return 0
  end,
}
