// HLO text, through each way of reading it, and then through every later stage (stages.lua).
#include <lauxlib.h>

#include "canon/dump.h"
#include "fuzz/target.h"
#include "parse/parser.h"
#include "script/state.h"

static lua_State *lua;

// Zero when the text is refused.
static Digest read_with(Reader *reader, Span text, bool keep_graph) {
  Dump dump = {};
  Text message = {};
  DumpOptions options = {.rules = lua_touserdata(lua, 1), .keep_graph = keep_graph};
  bool read = dump_read(&dump, reader, (Source){"input", text}, options, &message);
  require(read || span_starts_with(text_span(&message), "input:") ||
              span_starts_with(text_span(&message), "rules/"),
          "a refusal has a place");
  Digest digest = read ? dump.canon.digest.whole : (Digest){};
  VECTOR_FREE(message);
  dump_free(&dump);
  return digest;
}

static Digest read_as(Span text, bool keep_graph, bool takes_shortcuts) {
  Reader reader = {.parser = parser_new(), .scratch = canon_scratch_new()};
  reader.parser->takes_shortcuts &= takes_shortcuts;
  Digest digest = read_with(&reader, text, keep_graph);
  require(keep_graph || digest_equal(digest, read_with(&reader, text, false)),
          "a repeat has the same digest");
  reader_free(&reader);
  return digest;
}

// A refusal makes a reader forget, so this one is only given what parses, and remembers the inputs before.
static Digest read_after_others(Span text) {
  static Reader reader;
  return read_with(&reader, text, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!lua) {
    lua = script_open();
    require(luaL_dofile(lua, "tests/fuzz/stages.lua") == LUA_OK, "this runs in the repository's root");
  }
  Span text = {size ? (const char *)data : "", size};
  Digest digest = read_as(text, false, true);
  require(digest_equal(digest, read_as(text, true, true)), "streaming changes no digest");
  require(digest_equal(digest, read_as(text, true, false)), "the shortcuts agree with the grammar");
  require(digest.low == 0 || digest_equal(digest, read_after_others(text)), "earlier dumps change no digest");
  lua_pushvalue(lua, 2);
  lua_pushlstring(lua, text.data, text.size);
  if (lua_pcall(lua, 1, 0, 0) != LUA_OK)
    require(false, luaL_tolstring(lua, -1, nullptr));
  return 0;
}
