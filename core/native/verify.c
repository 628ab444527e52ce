// native.verify: see lua/types/native/verify.lua.
#include "verify/verify.h"
#include "script/glue.h"

constexpr int SHOWN_VALUE_LIMIT = 80;

static int collect_verification(lua_State *lua) {
  verification_free(lua_touserdata(lua, 1));
  return 0;
}

static void push_error(lua_State *lua, const Module *module, const VerifyError *error) {
  lua_newtable(lua);
  script_set_integer(lua, "line", error->line);
  script_set_integer(lua, "column", error->column);
  script_set_span(lua, "message", error->message);
  if (error->computation)
    script_set_span(lua, "computation", error->computation->name);
  if (!error->computation || !error->instruction)
    return;
  script_set_span(lua, "instruction", span_of(instruction_name(error->computation, error->instruction)));
  script_set_span(lua, "opcode", instruction_opcode_name(module, error->instruction));
  Text text = {};
  instruction_print(&text, module, error->computation, error->instruction, SHOWN_VALUE_LIMIT);
  script_push_text(lua, &text);
  lua_setfield(lua, -2, "text");
}

static void push_novelty(lua_State *lua, const Novelty *novelty) {
  lua_newtable(lua);
  script_set_span(lua, "kind", span_of(novelty->kind));
  script_set_span(lua, "name", novelty->name);
  script_set_integer(lua, "line", novelty->line);
}

static int run(lua_State *lua) {
  const Module *module = &script_check_dump(lua, 1)->module;
  VerifyOptions options = {
      .layout_sensitive = script_get_boolean(lua, 2, "layout_sensitive"),
      .allow_mixed_precision = script_get_boolean(lua, 2, "allow_mixed_precision"),
      .replicas = script_get_integer(lua, 2, "replicas", 1),
      .partitions = script_get_integer(lua, 2, "partitions", 1),
  };
  Verification *verification =
      script_new_object(lua, sizeof(Verification), "hlorules.Verification", collect_verification);
  lua_toclose(lua, -1);
  verify_module(module, options, verification);
  lua_newtable(lua);
  script_set_integer(lua, "unverified", (lua_Integer)verification->unverified);
  lua_newtable(lua);
  for (size_t i = 0; i < verification->errors.count; i++) {
    push_error(lua, module, &verification->errors.items[i]);
    script_append(lua);
  }
  lua_setfield(lua, -2, "errors");
  lua_newtable(lua);
  for (size_t i = 0; i < verification->novelties.count; i++) {
    push_novelty(lua, &verification->novelties.items[i]);
    script_append(lua);
  }
  lua_setfield(lua, -2, "unknown");
  return 1;
}

int luaopen_native_verify(lua_State *lua) {
  static const luaL_Reg functions[] = {{"run", run}, {nullptr, nullptr}};
  luaL_newlib(lua, functions);
  return 1;
}
