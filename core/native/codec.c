// native.codec: see lua/types/native/codec.lua.
#include <apr_base64.h>
#include <zlib.h>
#include <zstd.h>

#include "script/glue.h"

constexpr int REFERENCE_COMPRESSION_LEVEL = 9;
constexpr int LARGEST_INFLATED = 64 << 20;

// Results are built in Lua's memory, so a rule's budget covers them.
static int finish(luaL_Buffer *buffer, size_t size, bool succeeded) {
  luaL_pushresultsize(buffer, size);
  if (!succeeded)
    lua_pushnil(buffer->L);
  return 1;
}

static int decode_base64(lua_State *lua) {
  Span text = script_check_span(lua, 1);
  luaL_Buffer buffer;
  unsigned char *bytes = (unsigned char *)luaL_buffinitsize(lua, &buffer, text.size / 4 * 3 + 3);
  size_t size = (size_t)apr_base64_decode_binary(bytes, text.data), groups = size / 3;
  // The library stops at the first byte that is no digit, so check that the text ends as these bytes would.
  char rest[sizeof "AA=="];
  apr_base64_encode_binary(rest, bytes + groups * 3, (int)(size % 3));
  return finish(&buffer, size, span_is(span_between(text.data + groups * 4, span_end(text)), rest));
}

static int encode_base64(lua_State *lua) {
  Span bytes = script_check_span(lua, 1);
  luaL_Buffer buffer;
  size_t size = (bytes.size + 2) / 3 * 4;
  apr_base64_encode(luaL_buffinitsize(lua, &buffer, size + 1), bytes.data, (int)bytes.size);
  return finish(&buffer, size, true);
}

static int hash(lua_State *lua) {
  script_push_digest(lua, digest_span(script_check_span(lua, 1)));
  return 1;
}

static int inflate_zlib(lua_State *lua) {
  Span packed = script_check_span(lua, 1);
  // zlib data does not state its size, so try with more and more room.
  for (size_t room = packed.size * 8 + 64;; room *= 2) {
    if (room > LARGEST_INFLATED + packed.size * 8)
      return 0;
    lua_settop(lua, 1);
    luaL_Buffer buffer;
    uLongf size = room;
    uLong consumed = packed.size;
    int status = uncompress2((Bytef *)luaL_buffinitsize(lua, &buffer, room), &size,
                             (const Bytef *)packed.data, &consumed);
    if (status != Z_BUF_ERROR || size < room)
      return finish(&buffer, size, status == Z_OK && consumed == packed.size);
  }
}

static int deflate_zlib(lua_State *lua) {
  Span bytes = script_check_span(lua, 1);
  luaL_Buffer buffer;
  uLongf size = compressBound(bytes.size);
  if (compress((Bytef *)luaL_buffinitsize(lua, &buffer, size), &size, (const Bytef *)bytes.data,
               bytes.size) != Z_OK)
    memory_exhausted();
  return finish(&buffer, size, true);
}

static int zstd_compress(lua_State *lua) {
  Span bytes = script_check_span(lua, 1);
  luaL_Buffer buffer;
  size_t room = ZSTD_compressBound(bytes.size);
  char *frame = luaL_buffinitsize(lua, &buffer, room);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  if (!context)
    memory_exhausted();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, REFERENCE_COMPRESSION_LEVEL);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  size_t size = ZSTD_compress2(context, frame, room, bytes.data, bytes.size);
  ZSTD_freeCCtx(context);
  if (ZSTD_isError(size))
    memory_exhausted();
  return finish(&buffer, size, true);
}

int luaopen_native_codec(lua_State *lua) {
  static const luaL_Reg functions[] = {
      {"base64_decode", decode_base64},
      {"base64_encode", encode_base64},
      {"hash", hash},
      {"inflate", inflate_zlib},
      {"deflate", deflate_zlib},
      {"zstd_compress", zstd_compress},
      {nullptr, nullptr},
  };
  luaL_newlib(lua, functions);
  return 1;
}
