#include "os/descendants.h"

#ifdef __linux__

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void descendants_adopt() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void descendants_follow_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

// Only a child can be waited for, and until it is reaped its id is no other's.
static bool is_child(pid_t process) {
  siginfo_t details;
  return waitid(P_PID, (id_t)process, &details, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool kill_children() {
  DIR *processes = opendir("/proc");
  if (!processes)
    return false;
  bool killed = false;
  for (const struct dirent *entry; (entry = readdir(processes));) {
    pid_t process = (pid_t)strtol(entry->d_name, nullptr, 10);
    if (process > 0 && is_child(process) && kill(process, SIGKILL) == 0)
      killed = waitpid(process, nullptr, 0) == process || killed;
  }
  closedir(processes);
  return killed;
}

void descendants_kill() {
  while (waitpid(-1, nullptr, WNOHANG) > 0)
    continue;
  while (waitpid(-1, nullptr, WNOHANG) >= 0 && kill_children())
    continue;
}

#else

void descendants_adopt() {
}

void descendants_follow_parent() {
}

void descendants_kill() {
}

#endif
