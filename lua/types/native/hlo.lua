---@meta native.hlo
-- Reading dumps, applying rules and taking the verdict. Bad input raises a Trouble.

local hlo = {}

---A path (`-` is standard input; plain, gzip or zstd), or text with the name that errors give it.
---@alias Source string|{name: string, text: string}

---One condition of a binding's `where`: the field at `path` has one of `values`.
---`{"opcode"}` and `{"shape"}` are paths too. Conditions see fields as they were before any binding ran.
---@class CompiledCondition
---@field path string[]
---@field values string[]

---A binding as the core takes it. It has one action: `drop`, `rewrite`, `renumber` or `instruction`.
---On one field, a `drop` wins; then rewrites run in list order, each on the last one's result; then the
---first `renumber`; then the bindings of the fields inside it.
---@class CompiledBinding
---@field origin string `file:line` of the binding, for errors
---@field path string[]? keys; `*` is any one key or list item, `**` any run of them (not as the first key)
---@field where CompiledCondition[]?
---@field drop boolean?
---@field rewrite (fun(value: string): (string|BareText|lightuserdata|nil), string?)? the second result is a note
---@field renumber string?
---@field known boolean?
---@field instruction (fun(instruction: RuleInstruction): table<string, string|lightuserdata>?)? for an opcode
---@field unseen string? what the binding hides; listed, with a count, when it takes effect

---A rewrite's result that is not a string, whatever the value was. Plain text keeps the value's kind.
---@class BareText
---@field bare string
---@field pool string? with `ids`: values that were taken out of the text, to be renumbered in this pool
---@field ids string[]?

---What an `instruction` function sees. It returns the attributes to replace (HLO text) or remove (`ABSENT`).
---@class RuleInstruction
---@field opcode string
---@field shape string
---@field operand_shapes string[]
---@field attributes table<string, string> as written; without callees, or those that a rule always drops

---@class RuleSet: userdata

---@class Summary
---@field name string the module's
---@field hash string equal exactly when the verdict is `same`
---@field graph_hash string equal when the verdict is `same` or `schedule`
---@field has_entry boolean a computation is marked ENTRY
---@field scheduled boolean
---@field computations integer
---@field instructions integer
---@field compact boolean some get-tuple-element is written as `%t#0`
---@field elided integer constants that are printed as `{...}`
---@field unseen string[] what the dump or a mask hid
---@field notes string[] what rewrites had to say

---A whole parsed dump.
---@class Module: userdata

---@class LoadOptions
---@field rules RuleSet? also give the module its canonical form
---@field partial boolean? the text may stop anywhere: keep the instructions that are whole
---@field unmarked_entry boolean? without ENTRY, a last computation with the header's result will do

---What a rewrite returns to make its field count as absent.
---@type lightuserdata
hlo.ABSENT = nil

---@param bindings CompiledBinding[]
---@return RuleSet
function hlo.compile_rules(bindings) end

---Streams each dump, side by side where there are cores for it, and keeps no graph.
---A dump whose header has `entry_computation_layout` but which has no ENTRY is refused as cut off.
---@param rules RuleSet
---@param sources Source[]
---@return Summary[]
function hlo.summarize(rules, sources) end

---@param source Source
---@param options LoadOptions?
---@return Module module
---@return Summary summary without hashes, unless rules were given
function hlo.load(source, options) end

---The same for several dumps, side by side where there are cores for it.
---@param sources Source[]
---@param options LoadOptions?
---@return Module[] modules
---@return Summary[] summaries
function hlo.load_all(sources, options) end

---Writes the canonical form of a module that was loaded with rules.
---@param module Module
---@param write fun(text: string) is given the text in pieces
function hlo.normalize(module, write) end

---The text of a dump, decompressed.
---@param path string
---@return string
function hlo.read(path) end

---Calls a function that a project supplied, under the budget of time and memory. A failure raises a Trouble.
---@param origin string what to blame when the error names no place
---@param script function
---@param ... any
---@return any ...
function hlo.guarded(origin, script, ...) end

return hlo
