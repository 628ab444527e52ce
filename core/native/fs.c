// native.fs: see lua/types/native/fs.lua.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.h"
#include "os/tree.h"
#include "script/glue.h"

constexpr int FILE_MODE = 0666;
constexpr int FOLDER_MODE = 0777;
constexpr int MOST_SYNCED_SINGLY = 64;

static int require_success(lua_State *lua, bool succeeded, const char *path, const char *action) {
  if (!succeeded)
    script_raise(lua, "%s: cannot %s: %s", path, action, strerror(errno));
  return 0;
}

static int close_descriptor(lua_State *lua) {
  int *descriptor = lua_touserdata(lua, 1);
  if (*descriptor >= 0)
    close(*descriptor);
  *descriptor = -1;
  return 0;
}

// Pushes an object that owns the descriptor, which is negative on failure.
static int push_open(lua_State *lua, const char *path, int flags) {
  int *descriptor = script_new_object(lua, sizeof *descriptor, "hlorules.Descriptor", close_descriptor);
  *descriptor = open(path, flags | O_CLOEXEC, FILE_MODE);
  return *descriptor;
}

static const char *kind_of(int folder, const char *path) {
  struct stat status;
  if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return nullptr;
  if (S_ISLNK(status.st_mode))
    return "link";
  if (S_ISDIR(status.st_mode))
    return "folder";
  return S_ISREG(status.st_mode) ? "file" : "other";
}

static int kind(lua_State *lua) {
  lua_pushstring(lua, kind_of(AT_FDCWD, luaL_checkstring(lua, 1)));
  return 1;
}

static int is_not_a_dot(const struct dirent *entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int list(lua_State *lua) {
  const char *path = luaL_checkstring(lua, 1);
  struct dirent **entries = nullptr;
  int count = scandir(path, &entries, is_not_a_dot, alphasort);
  require_success(lua, count >= 0 || errno == ENOENT, path, "list the folder");
  lua_newtable(lua);
  for (int i = 0; i < count; i++) {
    lua_pushstring(lua, entries[i]->d_name);
    script_append(lua);
    free(entries[i]);
  }
  free((void *)entries);
  return 1;
}

static int read_file(lua_State *lua) {
  const char *path = luaL_checkstring(lua, 1);
  size_t limit = (size_t)luaL_optinteger(lua, 2, LUA_MAXINTEGER);
  int descriptor = push_open(lua, path, O_RDONLY);
  require_success(lua, descriptor >= 0, path, "read");
  lua_toclose(lua, -1);
  luaL_Buffer buffer;
  luaL_buffinit(lua, &buffer);
  for (ssize_t got = 1; got > 0 && luaL_bufflen(&buffer) < limit;) {
    size_t room = luaL_bufflen(&buffer) + BUFSIZ;
    size_t left = limit - luaL_bufflen(&buffer);
    got = read(descriptor, luaL_prepbuffsize(&buffer, room), room < left ? room : left);
    require_success(lua, got >= 0, path, "read");
    luaL_addsize(&buffer, (size_t)got);
  }
  luaL_pushresult(&buffer);
  return 1;
}

typedef struct {
  Input *input;
  char *bytes;
  size_t size, limit;
} Unpacking;

static void unpack(void *context) {
  Unpacking *work = context;
  for (size_t got = 1; got && work->size < work->limit; work->size += got)
    got = input_read(work->input, work->bytes + work->size, work->limit - work->size);
}

static int read_unpacked(lua_State *lua) {
  const char *path = luaL_checkstring(lua, 1);
  Unpacking work = {.limit = (size_t)luaL_checkinteger(lua, 2)};
  work.bytes = lua_newuserdatauv(lua, work.limit, 0);
  work.input = input_new((Source){.path = path});
  Text message = {};
  bool unpacked = attempt(unpack, &work, &message);
  input_free(work.input);
  VECTOR_FREE(message);
  if (unpacked)
    lua_pushlstring(lua, work.bytes, work.size);
  else
    lua_pushnil(lua);
  return 1;
}

static int create_file(lua_State *lua) {
  const char *path = luaL_checkstring(lua, 1);
  Span content = script_check_span(lua, 2);
  int descriptor = push_open(lua, path, O_WRONLY | O_CREAT | O_EXCL);
  require_success(lua, descriptor >= 0, path, "write");
  lua_toclose(lua, -1);
  for (size_t done = 0; done < content.size;) {
    ssize_t written = write(descriptor, content.data + done, content.size - done);
    require_success(lua, written >= 0, path, "write");
    done += (size_t)written;
  }
  // A network file system may tell of a full disk only now.
  *(int *)lua_touserdata(lua, -1) = -1;
  return require_success(lua, close(descriptor) == 0, path, "write");
}

// One wait for the whole file system beats many for single files, though it takes in others' writes too.
static bool sync_file_system([[maybe_unused]] int descriptor) {
#ifdef __linux__
  return syncfs(descriptor) == 0;
#else
  return false;
#endif
}

static int sync_paths(lua_State *lua) {
  lua_Integer count = luaL_len(lua, 1);
  for (lua_Integer i = 1; i <= count; i++) {
    lua_geti(lua, 1, i);
    const char *path = luaL_checkstring(lua, -1);
    int descriptor = push_open(lua, path, O_RDONLY);
    lua_toclose(lua, -1);
    if (i == 1 && count > MOST_SYNCED_SINGLY && sync_file_system(descriptor))
      break;
    // Some file systems have no way to sync a folder.
    require_success(lua, descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL), path, "write");
    lua_settop(lua, 1);
  }
  return 0;
}

static int make_folders(lua_State *lua) {
  Span path = script_check_span(lua, 1);
  for (size_t end = 1; end <= path.size; end++) {
    if (end < path.size && path.data[end] != '/')
      continue;
    const char *folder = lua_pushlstring(lua, path.data, end);
    struct stat status;
    bool exists = stat(folder, &status) == 0 && S_ISDIR(status.st_mode);
    // Another process may make it at the same moment.
    bool made = exists || mkdir(folder, FOLDER_MODE) == 0 ||
                (errno == EEXIST && stat(folder, &status) == 0 && S_ISDIR(status.st_mode));
    require_success(lua, made, folder, "make the folder");
    lua_pop(lua, 1);
  }
  return 0;
}

static int remove_file(lua_State *lua) {
  const char *path = luaL_checkstring(lua, 1);
  return require_success(lua, unlink(path) == 0 || errno == ENOENT, path, "remove");
}

static int remove_empty_folder(lua_State *lua) {
  lua_pushboolean(lua, rmdir(luaL_checkstring(lua, 1)) == 0);
  return 1;
}

static int remove_tree(lua_State *lua) {
  const char *path = luaL_checkstring(lua, 1);
  return require_success(lua, tree_remove(path), path, "remove");
}

static int rename_path(lua_State *lua) {
  const char *to = luaL_checkstring(lua, 2);
  return require_success(lua, rename(luaL_checkstring(lua, 1), to) == 0, to, "write");
}

static int exchange(lua_State *lua) {
  lua_pushboolean(lua, tree_exchange(luaL_checkstring(lua, 1), luaL_checkstring(lua, 2)));
  return 1;
}

static int copy_mode(lua_State *lua) {
  struct stat status;
  if (stat(luaL_checkstring(lua, 1), &status) == 0)
    chmod(luaL_checkstring(lua, 2), status.st_mode & ~(mode_t)S_IFMT);
  return 0;
}

static int hard_link(lua_State *lua) {
  lua_pushboolean(lua,
                  linkat(AT_FDCWD, luaL_checkstring(lua, 1), AT_FDCWD, luaL_checkstring(lua, 2), 0) == 0);
  return 1;
}

static int real_path(lua_State *lua) {
  char resolved[PATH_MAX];
  lua_pushstring(lua, realpath(luaL_checkstring(lua, 1), resolved));
  return 1;
}

static int lock(lua_State *lua) {
  static const char *const modes[] = {"shared", "exclusive", nullptr};
  const char *path = luaL_checkstring(lua, 1);
  int operation = luaL_checkoption(lua, 2, nullptr, modes) == 0 ? LOCK_SH : LOCK_EX;
  int descriptor = push_open(lua, path, O_RDONLY | O_DIRECTORY);
  require_success(lua, descriptor >= 0 && flock(descriptor, operation) == 0, path, "lock the folder");
  return 1;
}

int luaopen_native_fs(lua_State *lua) {
  static const luaL_Reg functions[] = {
      {"kind", kind},
      {"list", list},
      {"read", read_file},
      {"read_unpacked", read_unpacked},
      {"create", create_file},
      {"sync", sync_paths},
      {"make_folders", make_folders},
      {"remove", remove_file},
      {"remove_empty_folder", remove_empty_folder},
      {"remove_tree", remove_tree},
      {"rename", rename_path},
      {"exchange", exchange},
      {"copy_mode", copy_mode},
      {"link", hard_link},
      {"real_path", real_path},
      {"lock", lock},
      {nullptr, nullptr},
  };
  luaL_newlib(lua, functions);
  return 1;
}
