#include "kernel/cursor.h"

#include <stdlib.h>

void kernel_unreadable(lua_State *lua, const char *reason) {
  lua_createtable(lua, 0, 1);
  lua_pushstring(lua, reason);
  lua_setfield(lua, -2, "unreadable");
  lua_error(lua);
  abort();
}

// The first byte's trailing zeros count the bytes that follow it.
uint64_t cursor_number(Cursor *cursor) {
  unsigned first = cursor_byte(cursor);
  if (first & 1)
    return first >> 1;
  Span following = cursor_take(cursor, (unsigned)__builtin_ctz(first | 0x100));
  uint64_t rest = 0;
  for (size_t i = 0; i < following.size; i++)
    rest |= (uint64_t)(unsigned char)following.data[i] << (8 * i);
  return first ? (rest << 8 | first) >> (following.size + 1) : rest;
}

uint64_t cursor_count(Cursor *cursor) {
  uint64_t count = cursor_number(cursor);
  if (count > cursor_left(cursor))
    kernel_unreadable(cursor->lua, "a count is larger than the data");
  return count;
}

Span cursor_list(Cursor *cursor) {
  const char *start = (const char *)cursor->at;
  for (uint64_t left = cursor_count(cursor); left > 0; left--)
    cursor_number(cursor);
  return span_between(start, (const char *)cursor->at);
}

void cursor_push_numbers(Cursor *cursor, uint64_t count) {
  lua_createtable(cursor->lua, count < INT32_MAX ? (int)count : 0, 0);
  for (uint64_t i = 1; i <= count; i++) {
    lua_pushinteger(cursor->lua, (lua_Integer)cursor_number(cursor));
    lua_rawseti(cursor->lua, -2, (lua_Integer)i);
  }
}

void cursor_expect_end(const Cursor *cursor) {
  if (cursor_left(cursor))
    kernel_unreadable(cursor->lua, "an entry has an unknown layout");
}
