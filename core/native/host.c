// native.host: see lua/types/native/host.lua.
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "script/embedded.h"
#include "script/glue.h"

constexpr int MAX_OPTIONS = 64;
constexpr int FIRST_LONG_CODE = 256;

static int embedded(lua_State *lua) {
  const EmbeddedFile *file = embedded_file(luaL_checkstring(lua, 1));
  Span source = {};
  source.data = luaL_optlstring(lua, 2, nullptr, &source.size);
  if (file && (!source.data || digest_equal(digest_span(source), file->source)))
    lua_pushlstring(lua, (const char *)file->bytes, file->size);
  else
    lua_pushnil(lua);
  return 1;
}

static int list_embedded(lua_State *lua) {
  const char *prefix = luaL_checkstring(lua, 1);
  lua_newtable(lua);
  for (size_t i = 0; i < embedded_file_count; i++) {
    if (span_starts_with(span_of(embedded_files[i].path), prefix)) {
      lua_pushstring(lua, embedded_files[i].path);
      script_append(lua);
    }
  }
  return 1;
}

static int working_folder(lua_State *lua) {
  char path[PATH_MAX];
  if (!getcwd(path, sizeof path))
    script_raise(lua, "cannot tell the working folder: %s", strerror(errno));
  lua_pushstring(lua, path);
  return 1;
}

static int path_kind(lua_State *lua) {
  struct stat status;
  if (stat(luaL_checkstring(lua, 1), &status) != 0)
    lua_pushnil(lua);
  else
    lua_pushstring(lua, S_ISREG(status.st_mode) ? "file" : S_ISDIR(status.st_mode) ? "folder" : "other");
  return 1;
}

static int is_terminal(lua_State *lua) {
  lua_pushboolean(lua, isatty((int)luaL_checkinteger(lua, 1)));
  return 1;
}

typedef struct {
  struct option entries[MAX_OPTIONS + 1];
  char letters[2 * MAX_OPTIONS + 2];
  int count;
} OptionTable;

static void read_option_table(lua_State *lua, int list, OptionTable *table) {
  table->count = (int)luaL_len(lua, list);
  luaL_argcheck(lua, table->count <= MAX_OPTIONS, list, "too many options");
  char *letter = table->letters;
  *letter++ = ':';
  for (int i = 0; i < table->count; i++) {
    lua_rawgeti(lua, list, i + 1);
    bool has_value = script_get_boolean(lua, -1, "value");
    const char *short_name = script_get_span(lua, -1, "short").data;
    table->entries[i] = (struct option){script_get_span(lua, -1, "name").data, has_value, nullptr,
                                        short_name ? *short_name : FIRST_LONG_CODE + i};
    if (short_name)
      *letter++ = *short_name;
    if (short_name && has_value)
      *letter++ = ':';
    lua_pop(lua, 1);
  }
}

// Builds an argv, in a userdata, from the list of strings. getopt_long reorders it but leaves the strings
// alone.
static char **read_arguments(lua_State *lua, int list, int count) {
  char **arguments = lua_newuserdatauv(lua, ((size_t)count + 1) * sizeof(char *), 0);
  arguments[0] = "hlorules";
  for (int i = 1; i < count; i++) {
    lua_rawgeti(lua, list, i);
    arguments[i] = (char *)luaL_checkstring(lua, -1);
    lua_pop(lua, 1);
  }
  arguments[count] = nullptr;
  return arguments;
}

// The table's count when no option has that code.
static int index_of(const OptionTable *table, int code) {
  int index = 0;
  while (index < table->count && table->entries[index].val != code)
    index++;
  return index;
}

// In the middle of `-abc`, the word is still the one before.
static int refuse_option(lua_State *lua, const OptionTable *table, int code, const char *word) {
  lua_pushnil(lua);
  if (code == ':')
    lua_pushfstring(lua, "%s needs a value", word);
  else if (optopt && index_of(table, optopt) == table->count)
    lua_pushfstring(lua, "unknown option -%c", optopt);
  else
    lua_pushfstring(lua, optopt ? "%s: this option takes no value" : "unknown option %s", word);
  return 2;
}

static int parse_options(lua_State *lua) {
  OptionTable table = {};
  read_option_table(lua, 2, &table);
  int count = (int)luaL_len(lua, 1) + 1;
  char **arguments = read_arguments(lua, 1, count);
  lua_newtable(lua);
  optind = 0;
  for (int code; (code = getopt_long(count, arguments, table.letters, table.entries, nullptr)) != -1;) {
    int index = index_of(&table, code);
    if (index == table.count)
      return refuse_option(lua, &table, code, arguments[optind - 1]);
    lua_newtable(lua);
    lua_rawgeti(lua, 2, index + 1);
    lua_setfield(lua, -2, "option");
    if (table.entries[index].has_arg)
      script_set_span(lua, "value", span_of(optarg));
    script_append(lua);
  }
  lua_newtable(lua);
  for (int i = optind; i < count; i++) {
    lua_pushstring(lua, arguments[i]);
    script_append(lua);
  }
  return 2;
}

int luaopen_native_host(lua_State *lua) {
  static const luaL_Reg functions[] = {
      {"embedded", embedded},   {"list_embedded", list_embedded}, {"working_folder", working_folder},
      {"path_kind", path_kind}, {"is_terminal", is_terminal},     {"parse_options", parse_options},
      {nullptr, nullptr},
  };
  luaL_newlib(lua, functions);
  script_set_span(lua, "version", SPAN(HLORULES_VERSION));
  return 1;
}
