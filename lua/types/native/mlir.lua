---@meta native.mlir
-- The per-byte and per-operation work of the reader in `lua/lib/mlir/`. On bad data these raise what its `bytes.fail`
-- raises.

local mlir = {}

---Like `string.unpack`, for MLIR's variable-width integers.
---- `v`: a number; `b`: a byte; `c`: a count, which may not exceed the bytes left
---- `s`: a count and that many bytes, as those bytes
---- `*`: all the numbers left, as a table; `-`: nothing, as nil
---@param format string
---@param data string
---@param position integer? 1 by default
---@return any ... a value for each letter, then the position after them
function mlir.unpack(format, data, position) end

---A string, an attribute or a type. The indices of each count from 0.
---@alias EntryKind "S"|"A"|"T"

---@class MlirTables
local Tables = {}

---Covers the entry and all that it refers to, but no index.
---@param kind EntryKind
---@param index integer
---@return string digest 16 bytes
function Tables:digest(kind, index) end

---@param kind EntryKind
---@param index integer
---@return string bytes
---@return boolean is_text or else in the builtin dialect's encoding
function Tables:bytes(kind, index) end

---Whether any digest so far covers the entry.
---@param kind EntryKind
---@param index integer
---@return boolean
function Tables:is_digested(kind, index) end

---What refers to symbols in the digests so far.
---@return (integer|string)[] references attributes that hold a symbol's name, and texts with an `@`
function Tables:references() end

---@param attribute integer
---@return string? text nil unless it is a plain string
---@return integer? string_index
function Tables:string(attribute) end

---@param layouts table<integer, string> as in `lua/lib/mlir/locations.lua`
---@param attribute integer
---@return integer? code nil unless it is a location
---@return integer[]? references the attributes that it starts with
---@return string? rest
function Tables:location(layouts, attribute) end

---Whether each attribute that no digest or walk has covered is a location, or one that a location starts with.
---@param layouts table<integer, string> as in `lua/lib/mlir/locations.lua`
---@return boolean
function Tables:is_all_explained(layouts) end

---Gives a dictionary or, if the writer knew the operation, its attributes and a text that covers the rest.
---@alias PropertiesReader fun(operation: string, index: integer, is_known: boolean): integer|NamedAttribute[], string?

---@class MlirOperation
---@field content string covers the name, attributes and types
---@field operands string as written
---@field location integer
---@field dictionary integer? the attribute that holds its attributes
---@field properties integer? their index, for a `PropertiesReader`
---@field is_registered boolean? with `properties`: whether the writer knew the operation

---An operation comes before those in its regions, whose `depth` is one more. The outermost have 0.
---@alias OperationVisitor fun(name: string, operation: MlirOperation, depth: integer)

---An `ignored` operation is left out if it has only attributes. Of a `named` one, the string under `name_key` is.
---@class WalkPolicy
---@field prefix fun(dialect: string): string what the names of its operations start with, for the fields below
---@field roles table<string, "ignored"|"named">
---@field name_key string
---@field properties PropertiesReader
---@field visit OperationVisitor? called for each operation that counts

---Covers all operations and what they refer to, but no location.
---@param ir string the section of operations
---@param version integer of the bytecode
---@param operations string the section of dialects, from the names of operations on
---@param policy WalkPolicy
---@return string digest 16 bytes
---@return {attribute: integer, operation: integer}[] names those left out, each with its operation's number
function Tables:walk(ir, version, operations, policy) end

---@param strings string the section of strings
---@param sizes string the section of the entries' sizes
---@param contents string the section of their bytes
---@param dialects string[]
---@param layouts table<integer, string> as in `lua/lib/mlir/layouts.lua`
---@return MlirTables
---@return integer strings
---@return integer attributes
function mlir.tables(strings, sizes, contents, dialects, layouts) end

return mlir
