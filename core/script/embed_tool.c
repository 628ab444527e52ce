// Build tool: `embed_tool OUTPUT.c PATH...` writes the tables of embedded.h. A path in core/native/ becomes a
// native module. Lua is compiled here, because compiling it at start-up would take longer than a small diff.
#include <inttypes.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static const char native_folder[] = "core/native/";

static void write_bytes(FILE *out, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    fprintf(out, "%d,%s", ((const unsigned char *)bytes)[i], i % 32 == 31 ? "\n" : "");
}

int luaopen_native_yaml(lua_State *lua);

static void write_lua(FILE *out, const char *path, char **paths, int count) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  luaL_requiref(lua, "native.yaml", luaopen_native_yaml, 0);
  luaL_checkstack(lua, count + 2, "paths");
  int status = luaL_loadfile(lua, "lua/embed/compile.lua");
  if (status == LUA_OK) {
    lua_pushstring(lua, path);
    for (int i = 0; i < count; i++)
      lua_pushstring(lua, paths[i]);
    status = lua_pcall(lua, count + 1, 1, 0);
  }
  if (status != LUA_OK && lua_istable(lua, -1))
    lua_getfield(lua, -1, "trouble");
  size_t size = 0;
  const char *result = luaL_tolstring(lua, -1, &size);
  if (status != LUA_OK) {
    fprintf(stderr, "%s\n", result);
    exit(1);
  }
  write_bytes(out, result, size);
  lua_close(lua);
}

// Gives the file's digest, and writes its bytes if there is an `out`.
static XXH128_hash_t read_file(const char *path, FILE *out) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(1);
  }
  XXH3_state_t hash;
  XXH3_128bits_reset(&hash);
  char buffer[4096];
  for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;) {
    XXH3_128bits_update(&hash, buffer, size);
    if (out)
      write_bytes(out, buffer, size);
  }
  fclose(file);
  return XXH3_128bits_digest(&hash);
}

static int is_native(const char *path) {
  return strncmp(path, native_folder, strlen(native_folder)) == 0;
}

static void write_files(FILE *out, char **paths, int count) {
  for (int i = 0; i < count; i++) {
    const char *extension = strrchr(paths[i], '.');
    if (is_native(paths[i]))
      continue;
    fprintf(out, "static const unsigned char file_%d[] = {\n", i);
    // What is under contrib/ is written out for users, so it stays text.
    if (extension && strcmp(extension, ".lua") == 0 && strncmp(paths[i], "contrib/", 8) != 0)
      write_lua(out, paths[i], paths, count);
    else
      read_file(paths[i], out);
    fputs("0};\n", out);
  }
  fputs("const EmbeddedFile embedded_files[] = {\n", out);
  for (int i = 0; i < count; i++) {
    if (is_native(paths[i]))
      continue;
    XXH128_hash_t source = read_file(paths[i], NULL);
    fprintf(out, "{\"%s\", file_%d, sizeof file_%d - 1, {%" PRIu64 "U, %" PRIu64 "U}},\n", paths[i], i, i,
            source.low64, source.high64);
  }
  fputs("};\nconst size_t embedded_file_count = sizeof embedded_files / sizeof *embedded_files;\n", out);
}

static void write_natives(FILE *out, char **paths, int count) {
  for (int in_table = 0; in_table < 2; in_table++) {
    fputs(in_table ? "const luaL_Reg embedded_natives[] = {\n" : "", out);
    for (int i = 0; i < count; i++) {
      if (!is_native(paths[i]))
        continue;
      const char *name = paths[i] + strlen(native_folder);
      int size = (int)strcspn(name, ".");
      if (in_table)
        fprintf(out, "{\"native.%.*s\", luaopen_native_%.*s},\n", size, name, size, name);
      else
        fprintf(out, "int luaopen_native_%.*s(lua_State *lua);\n", size, name);
    }
  }
  fputs("{\"lpeg\", luaopen_lpeg},\n{NULL, NULL}};\n", out);
}

int main(int argc, char **argv) {
  FILE *out = argc > 1 ? fopen(argv[1], "w") : NULL;
  if (!out) {
    perror("embed_tool OUTPUT.c PATH...");
    return 1;
  }
  fputs("#include \"script/embedded.h\"\n", out);
  write_files(out, argv + 2, argc - 2);
  write_natives(out, argv + 2, argc - 2);
  return fclose(out) != 0;
}
