// native.yaml: see lua/types/native/yaml.lua.
#include <yaml.h>

#include "script/glue.h"

typedef struct {
  yaml_parser_t parser;
  yaml_event_t event;
} EventReader;

static int close_reader(lua_State *lua) {
  EventReader *reader = lua_touserdata(lua, 1);
  yaml_event_delete(&reader->event);
  yaml_parser_delete(&reader->parser);
  return 0;
}

static void set_place(lua_State *lua, yaml_mark_t mark) {
  script_set_integer(lua, "line", (lua_Integer)mark.line + 1);
  script_set_integer(lua, "column", (lua_Integer)mark.column + 1);
}

static void set_optional(lua_State *lua, const char *key, const void *string) {
  if (string)
    script_set_span(lua, key, span_of(string));
}

static void describe(lua_State *lua, const char *kind, const yaml_char_t *anchor, const yaml_char_t *tag) {
  set_optional(lua, "kind", kind);
  set_optional(lua, "anchor", anchor);
  set_optional(lua, "tag", tag);
}

static void describe_event(lua_State *lua, const yaml_event_t *event) {
  set_place(lua, event->start_mark);
  switch (event->type) {
  case YAML_SCALAR_EVENT:
    describe(lua, "scalar", event->data.scalar.anchor, event->data.scalar.tag);
    script_set_span(lua, "text", (Span){(const char *)event->data.scalar.value, event->data.scalar.length});
    script_set_boolean(lua, "plain", event->data.scalar.plain_implicit);
    break;
  case YAML_SEQUENCE_START_EVENT:
    describe(lua, "list", event->data.sequence_start.anchor, event->data.sequence_start.tag);
    break;
  case YAML_MAPPING_START_EVENT:
    describe(lua, "mapping", event->data.mapping_start.anchor, event->data.mapping_start.tag);
    break;
  case YAML_ALIAS_EVENT: describe(lua, "alias", event->data.alias.anchor, nullptr); break;
  default: describe(lua, "end", nullptr, nullptr);
  }
}

static void describe_error(lua_State *lua, const yaml_parser_t *parser) {
  if (parser->error == YAML_MEMORY_ERROR)
    memory_exhausted();
  describe(lua, "error", nullptr, nullptr);
  set_optional(lua, "text", parser->problem);
  set_optional(lua, "context", parser->context);
  set_place(lua, parser->problem_mark);
  if (parser->error == YAML_READER_ERROR)
    script_set_integer(lua, "offset", (lua_Integer)parser->problem_offset);
}

static bool is_framing(yaml_event_type_t type) {
  return type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
         type == YAML_DOCUMENT_END_EVENT;
}

static int next_event(lua_State *lua) {
  EventReader *reader = lua_touserdata(lua, lua_upvalueindex(2));
  lua_createtable(lua, 0, 8);
  do {
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event)) {
      describe_error(lua, &reader->parser);
      return 1;
    }
  } while (is_framing(reader->event.type));
  describe_event(lua, &reader->event);
  return 1;
}

static int events(lua_State *lua) {
  Span text = script_check_span(lua, 1);
  lua_settop(lua, 1);
  EventReader *reader = script_new_object(lua, sizeof *reader, "hlorules.YamlReader", close_reader);
  if (!yaml_parser_initialize(&reader->parser))
    memory_exhausted();
  yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text.data, text.size);
  lua_pushvalue(lua, 1);
  lua_pushvalue(lua, 2);
  lua_pushcclosure(lua, next_event, 2);
  lua_insert(lua, 2);
  return 2;
}

int luaopen_native_yaml(lua_State *lua) {
  static const luaL_Reg functions[] = {{"events", events}, {nullptr, nullptr}};
  luaL_newlib(lua, functions);
  return 1;
}
