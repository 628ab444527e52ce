// Reading the small languages inside attribute values. A Span is the cursor: each step takes from its front.
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef struct {
  const int64_t *items;
  uint32_t count;
} Integers;

void value_skip_any_space(Span *rest);

// Skips white space and comments. Every value_take_* does this first.
static inline void value_skip_space(Span *rest) {
  if (rest->size && *rest->data == ' ')
    *rest = (Span){rest->data + 1, rest->size - 1};
  if (rest->size && (*rest->data <= ' ' || *rest->data == '/'))
    value_skip_any_space(rest);
}

// True when only white space and comments are left.
bool value_at_end(Span *rest);

// These take nothing when they return false.
static inline bool value_take_span(Span *rest, Span token) {
  value_skip_space(rest);
  if (rest->size < token.size || memcmp(rest->data, token.data, token.size) != 0)
    return false;
  *rest = (Span){rest->data + token.size, rest->size - token.size};
  return true;
}

static inline bool value_take(Span *rest, const char *token) {
  return value_take_span(rest, span_of(token));
}

bool value_take_integer(Span *rest, int64_t *integer);
// Letters, digits and underscores.
bool value_take_word(Span *rest, Span *word);
// A quoted string, with its quotes.
bool value_take_string(Span *rest, Span *quoted);
// `1,2,3`, or nothing, between two brackets such as "{}" or "[]".
bool value_take_integers(Span *rest, Arena *arena, const char *brackets, Integers *integers);

// Whole values. False when the text is anything else.
bool value_integer(Span value, int64_t *integer);
bool value_integers(Span value, Arena *arena, Integers *integers); // {1,2,3}

// Where the comment at `at` ends; `at` itself when there is none, or it is not closed.
const char *value_comment_end(const char *at, const char *end);
// Just past the string whose opening quote is at `at`; null when it is not closed before `end`.
const char *value_string_end(const char *at, const char *end);
// The content of a quoted string with C escapes. It points into `quoted` when there is nothing to unescape.
Span value_unquote(Arena *arena, Span quoted);
// Writes bytes as a quoted string, as XLA does.
void value_quote(Text *out, Span content);
// Writes a value without comments, and with white space only where it parts two words.
void value_compact(Text *out, Span value);
