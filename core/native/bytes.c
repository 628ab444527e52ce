// native.bytes: see lua/types/native/bytes.lua.
#include "base/simd.h"
#include "script/glue.h"

// Tests three of the key's bytes at many places at once. For short keys, memmem takes several times as long.
static const char *find_key(const char *at, const char *end, Span key) {
  size_t middle = key.size / 2, last = key.size - 1;
  signed char first_byte = (signed char)key.data[0], middle_byte = (signed char)key.data[middle],
              last_byte = (signed char)key.data[last];
  for (; (size_t)(end - at) >= last + SIMD_WIDTH; at += SIMD_WIDTH) {
    uint32_t places = simd_bits((simd_load(at) == first_byte) & (simd_load(at + middle) == middle_byte) &
                                (simd_load(at + last) == last_byte));
    for (; UNLIKELY(places); places &= places - 1)
      if (memcmp(at + __builtin_ctz(places), key.data, key.size) == 0)
        return at + __builtin_ctz(places);
  }
  return memmem(at, (size_t)(end - at), key.data, key.size);
}

static int find(lua_State *lua) {
  Span text = script_check_span(lua, 1), key = script_check_span(lua, 2);
  luaL_argcheck(lua, key.size, 2, "must not be empty");
  size_t skipped = (size_t)luaL_optinteger(lua, 3, 1) - 1;
  const char *found = skipped <= text.size ? find_key(text.data + skipped, span_end(text), key) : nullptr;
  if (found)
    lua_pushinteger(lua, found - text.data + 1);
  else
    lua_pushnil(lua);
  return 1;
}

int luaopen_native_bytes(lua_State *lua) {
  static const luaL_Reg functions[] = {{"find", find}, {nullptr, nullptr}};
  luaL_newlib(lua, functions);
  return 1;
}
