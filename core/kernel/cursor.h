// Reading the numbers of MLIR bytecode, inside a call from Lua.
#pragma once

#include <lauxlib.h>
#include <stdint.h>

#include "base/span.h"

typedef struct {
  lua_State *lua;
  const unsigned char *at, *end;
} Cursor;

// Raises what `fail` of lua/lib/mlir/bytes.lua raises.
[[noreturn]] void kernel_unreadable(lua_State *lua, const char *reason);

static inline Cursor cursor_over(lua_State *lua, Span data) {
  return (Cursor){lua, (const unsigned char *)data.data, (const unsigned char *)span_end(data)};
}

static inline uint64_t cursor_left(const Cursor *cursor) {
  return (uint64_t)(cursor->end - cursor->at);
}

static inline Span cursor_take(Cursor *cursor, uint64_t size) {
  if (size > cursor_left(cursor))
    kernel_unreadable(cursor->lua, "it is cut off");
  cursor->at += size;
  return (Span){(const char *)cursor->at - size, size};
}

static inline unsigned cursor_byte(Cursor *cursor) {
  return (unsigned char)*cursor_take(cursor, 1).data;
}

uint64_t cursor_number(Cursor *cursor);
// A number of things that each take a byte or more.
uint64_t cursor_count(Cursor *cursor);
// A count and that many numbers, as written.
Span cursor_list(Cursor *cursor);
// Pushes the next numbers as a Lua list.
void cursor_push_numbers(Cursor *cursor, uint64_t count);
void cursor_expect_end(const Cursor *cursor);
