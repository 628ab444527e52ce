// native.process: see lua/types/native/process.lua.
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/interrupt.h"
#include "os/job.h"
#include "script/glue.h"

#define JOB_USERDATA "hlorules.Job"

#ifndef __GLIBC__
extern char **environ;
#endif

static Job *check_job(lua_State *lua, int argument) {
  Job *job = luaL_checkudata(lua, argument, JOB_USERDATA);
  luaL_argcheck(lua, job->keeper, argument, "the job is closed");
  return job;
}

static int close_job(lua_State *lua) {
  job_close(luaL_checkudata(lua, 1, JOB_USERDATA));
  return 0;
}

static int open_job(lua_State *lua) {
  const char *named = getenv("TMPDIR");
  const char *temporary = named && *named ? named : "/tmp";
  // The command runs in another working folder, so the path must be absolute.
  char parent[PATH_MAX];
  Job *job = script_new_object(lua, sizeof *job, JOB_USERDATA, close_job);
  if (!realpath(temporary, parent) || !job_open(job, parent))
    script_raise(lua, "%s: cannot make a temporary folder: %s", temporary, strerror(errno));
  script_push_span(lua, text_span(&job->folder));
  return 2;
}

static void add_word(Text *words, Span word) {
  text_append(words, word);
  VECTOR_PUSH(*words, '\0');
}

static void add_arguments(lua_State *lua, int list, Command *command) {
  command->settings.argument_count = (size_t)luaL_len(lua, list);
  for (size_t i = 1; i <= command->settings.argument_count; i++) {
    lua_rawgeti(lua, list, (lua_Integer)i);
    add_word(&command->words, span_of(luaL_checkstring(lua, -1)));
    lua_pop(lua, 1);
  }
}

static void add_environment(lua_State *lua, int table, Text *words) {
  for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
    text_add(words, luaL_checkstring(lua, -2));
    if (lua_toboolean(lua, -1))
      text_format(words, "=%s", luaL_checkstring(lua, -1));
    VECTOR_PUSH(*words, '\0');
  }
}

static int require_keeper(lua_State *lua, bool alive) {
  if (!alive)
    script_raise(lua, "the process that watched over the command was killed");
  return 0;
}

static int start(lua_State *lua) {
  Job *job = check_job(lua, 1);
  Command *command = &job->command;
  luaL_checktype(lua, 2, LUA_TTABLE);
  luaL_argcheck(lua, command->words.count == 0, 1, "a job runs one command");
  Span folder = script_get_span(lua, 2, "folder");
  add_word(&command->words, folder.data ? folder : SPAN("."));
  lua_getfield(lua, 2, "arguments");
  add_arguments(lua, lua_gettop(lua), command);
  if (lua_getfield(lua, 2, "env") == LUA_TTABLE)
    add_environment(lua, lua_gettop(lua), &command->words);
  lua_getfield(lua, 2, "timeout");
  command->settings.timeout = lua_tonumber(lua, -1);
  command->settings.separate_errors = script_get_boolean(lua, 2, "separate_errors");
  Span phrase = script_get_span(lua, 2, "kept_phrase");
  luaL_argcheck(lua, phrase.size < sizeof command->settings.kept_phrase, 2, "the phrase is too long");
  if (phrase.size)
    memcpy(command->settings.kept_phrase, phrase.data, phrase.size);
  return require_keeper(lua, job_start(job));
}

static int finish(lua_State *lua) {
  Job *job = check_job(lua, 1);
  require_keeper(lua, job_finish(job));
  CommandEnding ending = job->command.ending;
  lua_newtable(lua);
  if (ending.timed_out)
    script_set_boolean(lua, "timed_out", true);
  else if (WIFSIGNALED(ending.wait_status))
    script_set_span(lua, "signal", span_of(strsignal(WTERMSIG(ending.wait_status))));
  else
    script_set_integer(lua, "status", WEXITSTATUS(ending.wait_status));
  script_set_span(lua, "output", text_span(&job->command.output));
  script_set_span(lua, "errors", text_span(&job->command.errors));
  return 1;
}

static int await_any(lua_State *lua) {
  int count = (int)luaL_len(lua, 1);
  int milliseconds = (int)(luaL_checknumber(lua, 2) * 1000);
  struct pollfd *channels = lua_newuserdatauv(lua, (size_t)count * sizeof *channels, 0);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(lua, 1, i + 1);
    channels[i] = (struct pollfd){.fd = check_job(lua, -1)->channel, .events = POLLIN};
    lua_pop(lua, 1);
  }
  poll(channels, (nfds_t)count, milliseconds);
  for (int i = 0; i < count; i++) {
    if (channels[i].revents) {
      lua_pushinteger(lua, i + 1);
      return 1;
    }
  }
  lua_pushnil(lua);
  return 1;
}

static int release_signals(lua_State *lua) {
  bool *held = lua_touserdata(lua, 1);
  if (*held) {
    *held = false;
    interrupt_release();
  }
  return 0;
}

static int hold_signals(lua_State *lua) {
  bool *held = script_new_object(lua, sizeof *held, "hlorules.SignalHold", release_signals);
  interrupt_hold();
  *held = true;
  return 1;
}

static int environment(lua_State *lua) {
  lua_newtable(lua);
  for (char **entry = environ; *entry; entry++) {
    const char *equals = strchr(*entry, '=');
    if (equals) {
      lua_pushlstring(lua, *entry, (size_t)(equals - *entry));
      lua_pushstring(lua, equals + 1);
      lua_rawset(lua, -3);
    }
  }
  return 1;
}

static int now(lua_State *lua) {
  lua_pushnumber(lua, clock_seconds());
  return 1;
}

int luaopen_native_process(lua_State *lua) {
  static const luaL_Reg functions[] = {
      {"open", open_job},           {"start", start},
      {"finish", finish},           {"close", close_job},
      {"await_any", await_any},     {"hold_signals", hold_signals},
      {"environment", environment}, {"now", now},
      {nullptr, nullptr},
  };
  luaL_newlib(lua, functions);
  return 1;
}
