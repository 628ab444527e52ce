#include "rules/scripts.h"

#include <lauxlib.h>

#include "base/failure.h"
#include "rules/budget.h"

// Past this, answers are forgotten, so that streaming stays in bounded memory.
constexpr int ANSWER_MEMORY = 32 << 20;

const char script_absent;

typedef struct {
  RuleSet *rules;
  const Binding *binding;
  Subject subject;
  Span value;
  AttributeList attributes;
  ScriptResult *answer;
} Question;

static Span keep_string(lua_State *lua, Question *question, int index) {
  Span text = {};
  text.data = lua_tolstring(lua, index, &text.size);
  return arena_copy_span(&question->rules->answer_arena, text);
}

static int push_raw(lua_State *lua, int table, const char *key) {
  lua_pushstring(lua, key);
  return lua_rawget(lua, table);
}

static bool is_absent(lua_State *lua, int index) {
  return lua_touserdata(lua, index) == &script_absent;
}

// {bare = TEXT}, or {bare = TEXT, pool = NAME, ids = {TEXT...}}
static void read_bare(lua_State *lua, Question *question, int table) {
  ScriptResult *answer = question->answer;
  if (push_raw(lua, table, "bare") != LUA_TSTRING)
    luaL_error(lua, "the rewrite returned a table, not text, nil, hlo.ABSENT or hlo.bare(text)");
  answer->kind = RESULT_BARE;
  answer->text = keep_string(lua, question, -1);
  if (push_raw(lua, table, "pool") == LUA_TNIL)
    return;
  if (lua_type(lua, -1) != LUA_TSTRING || push_raw(lua, table, "ids") != LUA_TTABLE)
    luaL_error(lua, "the rewrite's pool must be text, with a list of ids beside it");
  answer->pool = keep_string(lua, question, -2);
  uint32_t count = (uint32_t)lua_rawlen(lua, -1);
  Span *ids = ARENA_NEW(&question->rules->answer_arena, Span, count);
  for (uint32_t i = 0; i < count; i++, lua_pop(lua, 1)) {
    if (lua_rawgeti(lua, -1, i + 1) != LUA_TSTRING)
      luaL_error(lua, "the rewrite's ids must be text");
    ids[i] = keep_string(lua, question, -1);
  }
  answer->items = (Spans){ids, count};
}

static void ask_rewrite(lua_State *lua, Question *question) {
  ScriptResult *answer = question->answer;
  lua_pushlstring(lua, question->value.data, question->value.size);
  lua_call(lua, 1, 2);
  int result = lua_gettop(lua) - 1;
  if (lua_isnil(lua, result) && lua_type(lua, result + 1) == LUA_TSTRING)
    answer->note = keep_string(lua, question, result + 1);
  if (lua_type(lua, result) == LUA_TSTRING) {
    answer->kind = RESULT_TEXT;
    answer->text = keep_string(lua, question, result);
  } else if (lua_istable(lua, result)) {
    read_bare(lua, question, result);
  } else if (is_absent(lua, result)) {
    answer->kind = RESULT_ABSENT;
  } else if (!lua_isnil(lua, result)) {
    luaL_error(lua, "the rewrite returned a %s, not text, nil, hlo.ABSENT or hlo.bare(text)",
               luaL_typename(lua, result));
  }
}

static void push_span(lua_State *lua, Span text) {
  lua_pushlstring(lua, text.data, text.size);
}

static void push_instruction(lua_State *lua, const Question *question) {
  Subject subject = question->subject;
  lua_newtable(lua);
  push_span(lua, instruction_opcode_name(subject.module, subject.instruction));
  lua_setfield(lua, -2, "opcode");
  push_span(lua, subject.instruction->shape->text);
  lua_setfield(lua, -2, "shape");
  lua_newtable(lua);
  for (uint32_t k = 0; k < subject.instruction->operand_count; k++) {
    push_span(lua, instruction_operand(subject.computation, subject.instruction, k)->shape->text);
    lua_rawseti(lua, -2, k + 1);
  }
  lua_setfield(lua, -2, "operand_shapes");
  lua_newtable(lua);
  for (uint32_t i = 0; i < question->attributes.count; i++) {
    push_span(lua, question->attributes.items[i]->key);
    push_span(lua, question->attributes.items[i]->value);
    lua_rawset(lua, -3);
  }
  lua_setfield(lua, -2, "attributes");
}

static void ask_instruction(lua_State *lua, Question *question) {
  push_instruction(lua, question);
  lua_call(lua, 1, 1);
  if (lua_isnil(lua, -1))
    return;
  if (!lua_istable(lua, -1))
    luaL_error(lua, "the function returned a %s, not nil or a table of attributes", luaL_typename(lua, -1));
  uint32_t count = 0;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1), count += 2)
    if (lua_type(lua, -2) != LUA_TSTRING || (lua_type(lua, -1) != LUA_TSTRING && !is_absent(lua, -1)))
      luaL_error(lua, "the function's table must map attribute names to text or hlo.ABSENT");
  Span *items = ARENA_NEW(&question->rules->answer_arena, Span, count), *item = items;
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
    *item++ = keep_string(lua, question, -2);
    *item++ = is_absent(lua, -1) ? (Span){} : keep_string(lua, question, -1);
  }
  question->answer->items = (Spans){items, count};
}

// All of it runs protected, since even pushing an argument can run out of memory.
static int ask(lua_State *lua) {
  Question *question = lua_touserdata(lua, 1);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, question->binding->script);
  (question->binding->action == ACTION_REWRITE ? ask_rewrite : ask_instruction)(lua, question);
  return 0;
}

static void describe_subject(Text *out, Subject subject) {
  const char *path = subject.module->path;
  if (subject.instruction)
    text_format(out, " (on %%%.200s, %s:%u)", instruction_name(subject.computation, subject.instruction),
                path, subject.instruction->line);
  else if (subject.computation)
    text_format(out, " (on the computation at %s:%u)", path, subject.computation->line);
  else
    text_format(out, " (on the header of %s)", path);
}

static const ScriptResult *get_answer(Question *question, Digest digest, Text *message) {
  RuleSet *rules = question->rules;
  uint32_t known = digest_map_get(&rules->answered, digest);
  if (known != NO_INDEX)
    return rules->answers.items[known];
  if (rules->answer_arena.total > ANSWER_MEMORY) {
    arena_reset(&rules->answer_arena);
    digest_map_free(&rules->answered);
    rules->answers.count = 0;
  }
  question->answer = ARENA_NEW(&rules->answer_arena, ScriptResult, 1);
  Text subject = {};
  describe_subject(&subject, question->subject);
  lua_pushcfunction(rules->lua, ask);
  lua_pushlightuserdata(rules->lua, question);
  bool answered = budget_call(rules->lua, 1, 0, question->binding->origin, text_span(&subject).data, message);
  VECTOR_FREE(subject);
  if (!answered)
    return nullptr;
  *digest_map_slot(&rules->answered, digest) = (uint32_t)rules->answers.count;
  VECTOR_PUSH(rules->answers, question->answer);
  return question->answer;
}

static Span copy_if_set(Arena *arena, Span text) {
  return text.data ? arena_copy_span(arena, text) : text;
}

static ScriptResult copy_answer(const ScriptResult *answer, Arena *arena) {
  Span *items = ARENA_NEW(arena, Span, answer->items.count);
  for (uint32_t i = 0; i < answer->items.count; i++)
    items[i] = copy_if_set(arena, answer->items.items[i]);
  return (ScriptResult){answer->kind,
                        copy_if_set(arena, answer->text),
                        copy_if_set(arena, answer->note),
                        copy_if_set(arena, answer->pool),
                        {items, answer->items.count}};
}

static ScriptResult answer(Question question, Digest digest, Arena *arena) {
  Text message = {};
  pthread_mutex_lock(&question.rules->lock);
  const ScriptResult *shared = get_answer(&question, digest, &message);
  ScriptResult result = shared ? copy_answer(shared, arena) : (ScriptResult){};
  pthread_mutex_unlock(&question.rules->lock);
  if (shared)
    return result;
  const char *cause = arena_copy_span(arena, text_span(&message)).data;
  VECTOR_FREE(message);
  fail("%s", cause);
}

ScriptResult script_rewrite(RuleSet *rules, uint32_t binding, Span value, Subject subject, Arena *arena) {
  Question question = {
      .rules = rules, .binding = &rules->bindings.items[binding], .subject = subject, .value = value};
  return answer(question, digest_with(digest_span(value), binding), arena);
}

ScriptResult script_instruction(RuleSet *rules, uint32_t binding, AttributeList attributes, Subject subject,
                                Arena *arena) {
  const Instruction *instruction = subject.instruction;
  Digest digest = digest_pair(digest_span(instruction_opcode_name(subject.module, instruction)),
                              instruction->shape->digest);
  for (uint32_t k = 0; k < instruction->operand_count; k++)
    digest = digest_pair(digest, instruction_operand(subject.computation, instruction, k)->shape->digest);
  for (uint32_t i = 0; i < attributes.count; i++)
    digest = digest_sum(
        digest, digest_pair(digest_span(attributes.items[i]->key), digest_span(attributes.items[i]->value)));
  Question question = {.rules = rules,
                       .binding = &rules->bindings.items[binding],
                       .subject = subject,
                       .attributes = attributes};
  return answer(question, digest_with(digest, binding), arena);
}
