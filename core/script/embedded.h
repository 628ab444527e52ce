// The files and native modules that the build puts into the binary.
#pragma once

#include <lauxlib.h>

#include "base/digest.h"

typedef struct {
  const char *path; // in the source tree
  const unsigned char *bytes;
  size_t size;
  Digest source; // of the file in the tree; Lua is embedded as bytecode
} EmbeddedFile;

extern const EmbeddedFile embedded_files[]; // sorted by path
extern const size_t embedded_file_count;
extern const luaL_Reg embedded_natives[]; // with LPeg

int luaopen_lpeg(lua_State *lua); // LPeg ships no header

// Null when there is no such file.
const EmbeddedFile *embedded_file(const char *path);
