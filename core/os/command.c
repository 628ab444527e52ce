#include "os/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/descendants.h"

constexpr int KEPT_BYTES = 1 << 20;
constexpr int READ_BYTES = 1 << 16;
constexpr int CANNOT_RUN = 127;
constexpr int LONGEST_POLL_MS = 60000;
enum { OUTPUT, ERRORS, CHILD_SIGNAL, LIFELINE, WATCHED };
static const double GRACE_SECONDS = 1;

typedef struct {
  Command *command;
  pid_t leader;
  struct pollfd watched[WATCHED];
} Watch;

static int child_signal_pipe;

static void note_child_signal(int) {
  int saved = errno;
  (void)!write(child_signal_pipe, "", 1);
  errno = saved;
}

[[noreturn]] static void give_up(const char *action, const char *name) {
  dprintf(STDERR_FILENO, "cannot %s %s: %s\n", action, name, strerror(errno));
  _exit(CANNOT_RUN);
}

static char *next_word(char *word) {
  return word + strlen(word) + 1;
}

[[noreturn]] static void become_command(Command *command) {
  char *word = command->words.items;
  const char *end = word + command->words.count;
  if (chdir(word) != 0)
    give_up("enter", word);
  char **arguments = (char **)memory_zeroed(command->settings.argument_count + 1, sizeof *arguments);
  for (size_t i = 0; i < command->settings.argument_count; i++)
    arguments[i] = word = next_word(word);
  for (word = next_word(word); word < end; word = next_word(word))
    if ((strchr(word, '=') ? putenv(word) : unsetenv(word)) != 0)
      give_up("set", "the environment");
  const char *program = arguments[0] ? arguments[0] : "";
  execvp(program, arguments);
  give_up("run", program);
}

// Watches the reading end of a new pipe, and gives the writing end.
static int watch_pipe(Watch *watch, int role) {
  int ends[2];
  if (pipe(ends) != 0)
    return -1;
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  watch->watched[role] = (struct pollfd){.fd = ends[0], .events = POLLIN};
  return ends[1];
}

// Also fills the places of standard streams that the caller closed, where a pipe would not survive exec.
static int open_nothing() {
  int nothing = STDIN_FILENO;
  while (nothing >= STDIN_FILENO && nothing <= STDERR_FILENO)
    nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  return nothing;
}

static bool start(Watch *watch) {
  int nothing = open_nothing();
  int output = watch_pipe(watch, OUTPUT);
  int errors = watch_pipe(watch, ERRORS);
  child_signal_pipe = watch_pipe(watch, CHILD_SIGNAL);
  if (output < 0 || errors < 0 || child_signal_pipe < 0 || nothing < 0)
    return false;
  fcntl(child_signal_pipe, F_SETFL, O_NONBLOCK);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = note_child_signal, .sa_flags = SA_RESTART}, nullptr);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  descendants_adopt();
  watch->leader = fork();
  if (watch->leader == 0) {
    setpgid(0, 0);
    descendants_follow_parent();
    dup2(nothing, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(watch->command->settings.separate_errors ? errors : output, STDERR_FILENO);
    become_command(watch->command);
  }
  // Both sides make the group, so that it exists whichever runs first.
  return watch->leader > 0 && (setpgid(watch->leader, watch->leader), true);
}

// Leaves the text's end, after the first of its lines that have the phrase.
static void shorten(Text *text, const char *phrase) {
  const char *line = text->items, *end = line + text->count, *tail = end - KEPT_BYTES, *line_end;
  size_t kept = 0;
  for (; *phrase && line < tail && (line_end = memchr(line, '\n', (size_t)(end - line)));
       line = line_end + 1) {
    size_t size = (size_t)(line_end - line) + 1;
    if (kept + size <= KEPT_BYTES / 2 && memmem(line, size, phrase, strlen(phrase))) {
      memmove(text->items + kept, line, size);
      kept += size;
    }
  }
  memmove(text->items + kept, tail, KEPT_BYTES);
  text->count = kept + KEPT_BYTES;
}

// Reads what is ready, once.
static bool collect(const Watch *watch, int role, Text *text) {
  if (text->count > (size_t)2 * KEPT_BYTES)
    shorten(text, watch->command->settings.kept_phrase);
  VECTOR_RESERVE(*text, READ_BYTES);
  ssize_t got = read(watch->watched[role].fd, text->items + text->count, READ_BYTES);
  text->count += got > 0 ? (size_t)got : 0;
  return got > 0;
}

static bool collect_all(Watch *watch) {
  char signals[64];
  (void)!read(watch->watched[CHILD_SIGNAL].fd, signals, sizeof signals);
  bool got_output = collect(watch, OUTPUT, &watch->command->output);
  return collect(watch, ERRORS, &watch->command->errors) || got_output;
}

// Leaves the leader a zombie, so that its group's id can't pass to a stranger. Adopted processes are reaped,
// since the command may be waiting for one of its daemons to go.
static bool has_ended(pid_t leader) {
  for (;;) {
    siginfo_t details = {};
    if (waitid(P_ALL, 0, &details, WEXITED | WNOHANG | WNOWAIT) != 0 || details.si_pid == leader)
      return true;
    if (details.si_pid == 0)
      return false;
    waitpid(details.si_pid, nullptr, 0);
  }
}

// Gives false when the time ran out, or the lifeline stirred, before the leader ended.
static bool await_leader(Watch *watch, double seconds, nfds_t watched_count) {
  double deadline = clock_seconds() + seconds;
  while (!has_ended(watch->leader)) {
    double left_ms = seconds > 0 ? (deadline - clock_seconds()) * 1000 : LONGEST_POLL_MS;
    if (left_ms <= 0 || (watched_count > LIFELINE && watch->watched[LIFELINE].revents))
      return false;
    poll(watch->watched, watched_count, left_ms < LONGEST_POLL_MS ? (int)left_ms + 1 : LONGEST_POLL_MS);
    collect_all(watch);
  }
  return true;
}

void command_run(Command *command, int lifeline) {
  Watch watch = {.command = command, .watched[LIFELINE] = {.fd = lifeline, .events = POLLIN}};
  if (!start(&watch)) {
    text_format(&command->output, "cannot start a process: %s\n", strerror(errno));
    command->ending.wait_status = W_EXITCODE(CANNOT_RUN, 0);
    return;
  }
  if (!await_leader(&watch, command->settings.timeout, WATCHED)) {
    command->ending.timed_out = true;
    kill(-watch.leader, SIGTERM);
    await_leader(&watch, GRACE_SECONDS, LIFELINE);
  }
  kill(-watch.leader, SIGKILL);
  kill(watch.leader, SIGKILL);
  waitpid(watch.leader, &command->ending.wait_status, 0);
  descendants_kill();
  for (int i = 0; i < KEPT_BYTES / READ_BYTES && collect_all(&watch); i++)
    continue;
}
