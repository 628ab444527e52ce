// Build tool: `embed_tool TABLES.c BYTES PATH...` writes the tables of embedded.h, and beside them the bytes
// that they embed. A path in core/native/ becomes a native module. Lua is compiled here, because compiling it
// at start-up would take longer than a small diff.
#include <inttypes.h>
#include <lauxlib.h>
#include <libgen.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static const char native_folder[] = "core/native/";

int luaopen_native_yaml(lua_State *lua);

[[noreturn]] static void give_up(const char *path) {
  perror(path);
  exit(1);
}

static FILE *open_file(const char *path, const char *mode) {
  FILE *file = fopen(path, mode);
  if (!file)
    give_up(path);
  return file;
}

static void close_written(FILE *file, const char *path) {
  if (ferror(file) || fclose(file) != 0)
    give_up(path);
}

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
  fwrite(result, 1, size, out);
  lua_close(lua);
}

// Gives the file's digest, and writes its bytes if there is an `out`.
static XXH128_hash_t read_file(const char *path, FILE *out) {
  FILE *file = open_file(path, "rb");
  XXH3_state_t hash;
  XXH3_128bits_reset(&hash);
  char buffer[4096];
  while (!feof(file)) {
    size_t size = fread(buffer, 1, sizeof buffer, file);
    if (ferror(file))
      give_up(path);
    XXH3_128bits_update(&hash, buffer, size);
    if (out)
      fwrite(buffer, 1, size, out);
  }
  fclose(file);
  return XXH3_128bits_digest(&hash);
}

static bool is_native(const char *path) {
  return strncmp(path, native_folder, strlen(native_folder)) == 0;
}

static void write_files(FILE *out, FILE *bytes, char **paths, int count) {
  fputs("const EmbeddedFile embedded_files[] = {\n", out);
  for (int i = 0; i < count; i++) {
    if (is_native(paths[i]))
      continue;
    // What is under contrib/ is written out for users, so it stays text.
    const char *extension = strrchr(paths[i], '.');
    bool compiled = extension && strcmp(extension, ".lua") == 0 && strncmp(paths[i], "contrib/", 8) != 0;
    long start = ftell(bytes);
    XXH128_hash_t source = read_file(paths[i], compiled ? nullptr : bytes);
    if (compiled)
      write_lua(bytes, paths[i], paths, count);
    fprintf(out, "{\"%s\", bytes + %ld, %ld, {%" PRIu64 "U, %" PRIu64 "U}},\n", paths[i], start,
            ftell(bytes) - start, source.low64, source.high64);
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
  fputs("{\"lpeg\", luaopen_lpeg},\n{}};\n", out);
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fputs("usage: embed_tool TABLES.c BYTES PATH...\n", stderr);
    return 1;
  }
  FILE *out = open_file(argv[1], "w"), *bytes = open_file(argv[2], "wb");
  fprintf(out, "#include \"script/embedded.h\"\nstatic const unsigned char bytes[] = {\n#embed \"%s\"\n};\n",
          basename(argv[2]));
  write_files(out, bytes, argv + 3, argc - 3);
  write_natives(out, argv + 3, argc - 3);
  close_written(bytes, argv[2]);
  close_written(out, argv[1]);
}
