#include "verify/syntax.h"

#include <strings.h>

#include "graph/characters.h"
#include "parse/parse.h"

[[noreturn]] void fail_expected(const char *what, Span rest) {
  if (value_at_end(&rest))
    fail("expected %s, found the end", what);
  fail("expected %s, found `%.*s`", what, SPAN_FORMAT(span_clip(rest, QUOTE_LIMIT / 3)));
}

const char *problem_of(Check *check, void (*reader)(void *), void *context) {
  if (attempt(reader, context, &check->message))
    return nullptr;
  const char *problem = arena_copy_span(&check->scratch, text_span(&check->message)).data;
  check->message.count = 0;
  return problem;
}

bool words_take(Span *words, Span *word) {
  const char *space = words->size ? memchr(words->data, ' ', words->size) : nullptr;
  *word = space ? span_between(words->data, space) : *words;
  *words = space ? span_between(space + 1, span_end(*words)) : (Span){};
  return word->size > 0;
}

bool words_have(const char *words, Span word) {
  Span rest = span_of(words ? words : ""), candidate;
  while (words_take(&rest, &candidate))
    if (span_equal(candidate, word))
      return true;
  return false;
}

bool comes_next(Span rest, const char *token) {
  return value_take(&rest, token);
}

void expect(Span *rest, const char *token) {
  if (!value_take(rest, token))
    fail_expected(token, *rest);
}

void expect_end(Span *rest) {
  if (!value_at_end(rest))
    fail_expected("the end", *rest);
}

bool next_item(Span *rest, const char *brackets, uint32_t taken) {
  if (taken == 0)
    expect(rest, (char[]){brackets[0], '\0'});
  if (value_take(rest, brackets + 1))
    return false;
  if (taken > 0 && !value_take(rest, ","))
    fail_expected((char[]){',', ' ', 'o', 'r', ' ', brackets[1], '\0'}, *rest);
  return true;
}

size_t count_bytes(Span rest, char byte) {
  size_t count = 0;
  for (size_t i = 0; i < rest.size; i++)
    count += rest.data[i] == byte;
  return count;
}

int64_t take_integer(Span *rest) {
  int64_t integer;
  if (!value_take_integer(rest, &integer))
    fail_expected("an integer", *rest);
  return integer;
}

Integers take_integers(Span *rest, Arena *arena, const char *brackets) {
  Integers integers;
  if (!value_take_integers(rest, arena, brackets, &integers))
    fail_expected(brackets[0] == '{' ? "integers in braces" : "integers in brackets", *rest);
  return integers;
}

bool take_boolean(Span *rest) {
  Span start = *rest, word = take_token(rest);
  if (!span_is(word, "true") && !span_is(word, "false"))
    fail_expected("true or false", start);
  return word.data[0] == 't';
}

Span take_string(Span *rest) {
  Span quoted;
  if (!value_take_string(rest, &quoted))
    fail_expected("a string", *rest);
  return quoted;
}

Span take_choice(Span *rest, const char *words) {
  Span start = *rest, word = take_token(rest), choice;
  for (Span choices = span_of(words); words_take(&choices, &choice);)
    if (choice.size == word.size && strncasecmp(choice.data, word.data, word.size) == 0)
      return choice;
  value_skip_space(&start);
  fail("expected one of %s, found `%.*s`", words,
       SPAN_FORMAT(span_clip(word.size ? word : start, QUOTE_LIMIT)));
}

Span take_token(Span *rest) {
  value_skip_space(rest);
  size_t size = 0;
  while (size < rest->size && (is_name_part(rest->data[size]) ||
                               (rest->data[size] == '+' && size && (rest->data[size - 1] | ' ') == 'e')))
    size++;
  Span token = span_clip(*rest, size);
  *rest = span_between(span_end(token), span_end(*rest));
  return token;
}

Span take_key(Span *rest) {
  Span start = *rest, key = take_token(rest);
  if (key.size == 0 || !value_take(rest, "="))
    fail_expected("name=", start);
  return key;
}

void take_real(Span *rest) {
  Span start = *rest, token = take_token(rest);
  char *end = nullptr;
  // A value ends in a NUL, and no byte that ends a token goes on a number.
  if (token.size)
    (void)strtod(token.data, &end);
  if (token.size == 0 || end != span_end(token))
    fail_expected("a number", start);
}

void take_blob(Span *rest) {
  expect(rest, "{");
  const char *at = rest->data, *end = span_end(*rest);
  for (size_t depth = 1; depth > 0; at++) {
    REQUIRE(at < end, "expected }, found the end");
    depth += (size_t)((*at == '{') - (*at == '}'));
    if (*at != '"')
      continue;
    for (at++; at + 1 < end && *at != '"'; at++)
      at += *at == '\\';
    at -= at == end;
  }
  *rest = span_between(at, end);
}

const Shape *take_shape(Span *rest, Arena *arena) {
  Span start = *rest;
  const Shape *shape = parse_shape_text(arena, rest);
  if (!shape)
    fail_expected("a shape", start);
  return shape;
}

typedef struct {
  ShapedReader *reader;
  Span rest;
  Arena *arena;
  const Shape *shape;
} ShapedReading;

static void read_shaped(void *context) {
  ShapedReading *reading = context;
  reading->reader(&reading->rest, reading->arena, reading->shape);
  expect_end(&reading->rest);
}

const char *shaped_problem_of(Check *check, ShapedReader *reader, Span text, const Shape *shape) {
  return problem_of(check, read_shaped, &(ShapedReading){reader, text, &check->scratch, shape});
}
