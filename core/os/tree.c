#include "os/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

constexpr int OPEN_FOLDERS = 16;

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
  return remove(path) != 0 && errno != ENOENT;
}

static int open_up(const char *path, const struct stat *status, int, struct FTW *) {
  if (S_ISDIR(status->st_mode))
    chmod(path, status->st_mode | S_IRWXU);
  return 0;
}

bool tree_remove(const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0)
    return errno == ENOENT;
  if (!S_ISDIR(status.st_mode))
    return remove(path) == 0;
  // Nothing can be taken out of a read-only folder.
  nftw(path, open_up, OPEN_FOLDERS, FTW_PHYS);
  return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

bool tree_exchange(const char *a, const char *b) {
#ifdef __APPLE__
  return renamex_np(a, b, RENAME_SWAP) == 0;
#else
  return renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE) == 0;
#endif
}
