// Reading attribute values strictly: where value.h returns false, these fail with what they expected.
#pragma once

#include "verify/check.h"

constexpr int QUOTE_LIMIT = 60; // bytes of the input in a message

[[noreturn]] void fail_expected(const char *what, Span rest);
// Runs a reader. Gives the reason of its failure, for the caller to say where it was, or null.
const char *problem_of(Check *check, void (*reader)(void *), void *context);
// Likewise for a reader that must take the whole text, and holds it to a shape.
typedef void ShapedReader(Span *rest, Arena *arena, const Shape *shape);
const char *shaped_problem_of(Check *check, ShapedReader *reader, Span text, const Shape *shape);

// Words that are parted by spaces.
bool words_take(Span *words, Span *word);
bool words_have(const char *words, Span word);

bool comes_next(Span rest, const char *token);
void expect(Span *rest, const char *token);
void expect_end(Span *rest);
// Takes `open` before the first item, a comma before any other, and `close` after the last.
// Use: for (uint32_t i = 0; next_item(rest, "{}", i); i++)
bool next_item(Span *rest, const char *brackets, uint32_t taken);
// A bound on the items that are left, from a byte that each has.
size_t count_bytes(Span rest, char byte);

int64_t take_integer(Span *rest);
Integers take_integers(Span *rest, Arena *arena, const char *brackets);
bool take_boolean(Span *rest);
Span take_string(Span *rest);
// One of the words, in any case.
Span take_choice(Span *rest, const char *words);
// A run of the bytes that names and numbers have; it may be empty.
Span take_token(Span *rest);
// `name=`
Span take_key(Span *rest);
void take_real(Span *rest);
// `{...}`, in which only braces and double-quoted strings mean anything.
void take_blob(Span *rest);
const Shape *take_shape(Span *rest, Arena *arena);
