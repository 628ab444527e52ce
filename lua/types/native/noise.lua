---@meta native.noise
-- The fields in which two modules differ. Instructions are paired under one set of rules, and compared under another.

local noise = {}

---@class Alignment: userdata

---@class Difference
---@field path string[] an item of a list is `*`
---@field scope "module"|"computation"|nil absent for an instruction
---@field opcode string?
---@field operands integer?
---@field target string? of a custom call
---@field a DifferenceSide
---@field b DifferenceSide

---@class DifferenceSide
---@field text string? after rules; absent when this side lacks the field
---@field empty boolean? a list or group with nothing in it
---@field has_keys boolean? a group with something in it; the other side then is no group
---@field attribute string? the whole attribute's value, as written

---@param a Module loaded with rules; both must stay open while the alignment is used
---@param b Module
---@return Alignment
function noise.align(a, b) end

---@param alignment Alignment
---@param set RuleSet
---@return Difference[]
function noise.differences(alignment, set) end

---How many `differences` would give. It is quickest when the rules drop names.
---@param alignment Alignment
---@param set RuleSet
---@return integer
function noise.count(alignment, set) end

---How many paired instructions and computations have different names.
---@param alignment Alignment
---@return integer
function noise.renamed(alignment) end

---Whether any binding is on the name of an instruction or a computation.
---@param set RuleSet
---@return boolean
function noise.binds_names(set) end

---The keys of a module's attributes: true for each, but false for one that names computations.
---@param module Module
---@return table<string, boolean> of_instructions
---@return table<string, boolean> of_header
function noise.keys(module) end

return noise
