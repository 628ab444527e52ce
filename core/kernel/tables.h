// The strings, attributes and types of an MLIR bytecode file, inside a method of `MlirTables`.
#pragma once

#include "base/digest.h"
#include "kernel/cursor.h"

constexpr int KERNEL_MAX_DEPTH = 150;
// The builtin attributes that are looked into.
constexpr int DICTIONARY_CODE = 1;
constexpr int STRING_CODE = 2;

typedef struct {
  Span bytes;
  Digest digest;
  uint32_t dialect;
  bool is_text, is_builtin, is_digested, names_symbol;
  bool is_opened; // a dictionary that was read item by item
} Entry;

typedef struct {
  Entry *items;
  uint64_t count;
} Entries;

typedef struct {
  lua_State *lua; // that of the method in progress
  Entries strings, attributes, types;
  uint64_t distinct; // how many distinct attributes were met
  Entry room[];
} Tables;

// A method's first argument.
Tables *tables_check(lua_State *lua);

// Pushes the dialect's name, and gives it.
Span tables_push_dialect(const Tables *tables, uint64_t dialect);

// A `kind` is 'S', 'T' or 'A'.
Entry *tables_entry(Tables *tables, char kind, uint64_t index);
Digest tables_digest(Tables *tables, char kind, uint64_t index);

// Which builtin attribute it is, or UINT64_MAX for text. Sets `fields` to what follows the code.
uint64_t tables_open(Tables *tables, uint64_t attribute, Cursor *fields);
// Null unless the attribute is a plain string.
const Entry *tables_string(Tables *tables, uint64_t attribute);
