#include "rules/budget.h"

#include <lauxlib.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "rules/heap.h"

// The watchdog counts the process's CPU time, so a busy machine stops no rule.
constexpr int TICKS_PER_SECOND = 4;
constexpr int GRACE_TICKS = 2;
constexpr int SEARCHED_LEVELS = 200;

// The call in progress, as the signal handler sees it.
static lua_State *volatile running;
static const char *volatile running_origin;
static const char *volatile running_subject;
static volatile sig_atomic_t ticks;

// The innermost call in the script's own file, which may be waiting for a library or for the query API.
static bool find_own_frame(lua_State *lua, const char *origin, lua_Debug *frame) {
  for (int level = 0; level < SEARCHED_LEVELS && lua_getstack(lua, level, frame); level++) {
    lua_getinfo(lua, "Sl", frame);
    const char *file = frame->source + 1;
    size_t size = strlen(file);
    if (frame->source[0] == '@' && strncmp(origin, file, size) == 0 && (!origin[size] || origin[size] == ':'))
      return true;
  }
  return false;
}

// It stays set, so that a script which catches the error meets it again at its next instruction.
static void stop_script(lua_State *lua, lua_Debug *) {
  lua_Debug frame;
  if (find_own_frame(lua, running_origin, &frame))
    lua_pushfstring(lua, "%s:%d: stopped after %d seconds", frame.source + 1, frame.currentline,
                    BUDGET_SECONDS);
  else
    lua_pushfstring(lua, "stopped after %d seconds", BUDGET_SECONDS);
  lua_error(lua);
}

static void write_error(const char *text) {
  if (write(STDERR_FILENO, text, strlen(text)) < 0)
    _exit(2);
}

static void on_tick(int) {
  lua_State *lua = running;
  if (!lua || ++ticks <= BUDGET_SECONDS * TICKS_PER_SECOND)
    return;
  lua_sethook(lua, stop_script, LUA_MASKCOUNT, 1); // Lua allows this one call in a signal handler
  // A pattern that backtracks never returns to Lua, so no hook can stop it.
  if (ticks > BUDGET_SECONDS * TICKS_PER_SECOND + GRACE_TICKS) {
    write_error(running_origin);
    write_error(": stopped after 5 seconds inside one pattern match or library call");
    write_error(running_subject);
    write_error("\n");
    _exit(2);
  }
}

static void start_watchdog() {
  static bool started;
  if (started)
    return;
  started = true;
  struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
  sigaction(SIGPROF, &action, nullptr);
  struct timeval tick = {.tv_usec = 1'000'000 / TICKS_PER_SECOND};
  setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, nullptr);
}

static bool names_a_line(const char *message) {
  const char *place = strstr(message, ".lua:");
  return place && place[5] >= '0' && place[5] <= '9';
}

static void describe_error(lua_State *lua, int status, const char *origin, Text *message) {
  if (lua_istable(lua, -1)) {
    lua_pushliteral(lua, "trouble");
    lua_rawget(lua, -2);
    lua_remove(lua, -2);
  }
  const char *cause = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "raised an error that is not text";
  size_t file_size = strcspn(origin, ":");
  if (status == LUA_ERRMEM)
    text_format(message, "%s: stopped for using more than %d MB", origin, BUDGET_MEGABYTES);
  else if (names_a_line(cause) && strncmp(cause, origin, file_size) == 0)
    text_add(message, cause);
  else
    text_format(message, "%s: %s", origin, cause);
  lua_pop(lua, 1);
}

bool budget_call(lua_State *lua, int argument_count, int result_count, const char *origin,
                 const char *subject, Text *message) {
  bool outermost = !running;
  if (outermost) {
    start_watchdog();
    heap_allow((size_t)BUDGET_MEGABYTES << 20);
    running_origin = origin;
    running_subject = subject;
    ticks = 0;
    running = lua;
  }
  int status = lua_pcall(lua, argument_count, result_count, 0);
  if (outermost) {
    running = nullptr;
    heap_allow(SIZE_MAX);
    lua_sethook(lua, nullptr, 0, 0);
  }
  if (status == LUA_OK)
    return true;
  describe_error(lua, status, origin, message);
  text_add(message, subject);
  return false;
}
