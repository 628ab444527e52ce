// Numbers, lists and blobs of MLIR bytecode, by a format.
#include "kernel/cursor.h"
#include "kernel/kernel.h"
#include "script/glue.h"

static uint64_t numbers_left(Cursor cursor) {
  uint64_t count = 0;
  for (; cursor_left(&cursor); count++)
    cursor_number(&cursor);
  return count;
}

static void push_item(Cursor *cursor, char letter) {
  switch (letter) {
  case 'v': lua_pushinteger(cursor->lua, (lua_Integer)cursor_number(cursor)); break;
  case 'c': lua_pushinteger(cursor->lua, (lua_Integer)cursor_count(cursor)); break;
  case 'b': lua_pushinteger(cursor->lua, cursor_byte(cursor)); break;
  case 's': script_push_span(cursor->lua, cursor_take(cursor, cursor_count(cursor))); break;
  case '*': cursor_push_numbers(cursor, numbers_left(*cursor)); break;
  case '-': lua_pushnil(cursor->lua); break;
  default: luaL_argerror(cursor->lua, 1, "unknown letter");
  }
}

int kernel_unpack(lua_State *lua) {
  Span format = script_check_span(lua, 1), data = script_check_span(lua, 2);
  Cursor cursor = cursor_over(lua, data);
  cursor_take(&cursor, (uint64_t)luaL_optinteger(lua, 3, 1) - 1);
  // Lua guarantees this much room on the stack.
  luaL_argcheck(lua, format.size < LUA_MINSTACK - 2, 1, "too long");
  for (size_t i = 0; i < format.size; i++)
    push_item(&cursor, format.data[i]);
  lua_pushinteger(lua, (lua_Integer)(data.size - cursor_left(&cursor)) + 1);
  return (int)format.size + 1;
}
