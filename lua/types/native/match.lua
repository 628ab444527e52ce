---@meta native.match
-- What differs between two modules. compare.changes turns this into the report's Changes.

local match = {}

---An item of entry_computation_layout has the tuple indices that lead to it, where they hold for both sides.
---@class RawItem: FieldChange
---@field parameter integer[]? starting with the parameter's number
---@field output integer[]? empty where the result is one array

---The first items that differ in a long list, as fields of their own.
---@class RawItems: RawItem[]
---@field differing integer
---@field a_total integer
---@field b_total integer

---@class RawField: FieldChange
---@field items RawItems? in place of `a` and `b`
---@field binding integer? the first binding that rewrote the field on either side
---@field a_original string? the value before any rewrite, a string without its quotes
---@field b_original string?
---@field source string? `file:line` of the first operand that was rewired

---@class RawChange: Change
---@field fields RawField[]
---@field sources string[]? `file:line` of its first occurrences
---@field opcodes {opcode: string, count: integer, weight: integer}[]? in no order
---@field uncalled boolean? it stands for a computation that nothing calls
---@field exchanged boolean? it calls another computation; what differs between the two is downstream
---@field regrouped boolean? the other side does this work too, in other fusions
---@field other_ids boolean? a renumbered value is shared with other instructions than before
---@field overlap integer? how many instructions ran between this async start and its done, where now none does
---@field after string? an instruction that it used to precede
---@field before string? one that it used to follow
---@field downstream RawChange[]?
---@field more_downstream integer? edits beyond those

---@class MatchResult
---@field changes RawChange[] most important first
---@field omitted integer entries beyond those
---@field parameters {a: table<integer, string>, b: table<integer, string>} the entry's, by number; with a header change
---@field paired integer how many of side b's instructions have a counterpart
---@field drifted string? the computation of side b at which a partial match gave up
---@field computations integer how many a partial match compared
---@field instructions integer likewise

---Both modules must have been loaded with the same rules.
---@param a Module
---@param b Module
---@param partial boolean? compare in file order, as far as both go
---@return MatchResult
function match.changes(a, b, partial) end

return match
