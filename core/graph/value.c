#include "graph/value.h"

#include <stdckdint.h>

#include "base/simd.h"
#include "graph/characters.h"

static void advance_to(Span *rest, const char *position) {
  *rest = span_between(position, span_end(*rest));
}

const char *value_comment_end(const char *at, const char *end) {
  if (end - at < 2 || at[0] != '/')
    return at;
  if (at[1] == '/') {
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline : end;
  }
  for (const char *close = at + 3; at[1] == '*' && close < end; close++)
    if (close[0] == '/' && close[-1] == '*')
      return close + 1;
  return at;
}

void value_skip_any_space(Span *rest) {
  const char *at = rest->data, *end = span_end(*rest);
  while (at < end) {
    const char *next = is_space(*at) ? at + 1 : value_comment_end(at, end);
    if (next == at)
      break;
    at = next;
  }
  advance_to(rest, at);
}

bool value_at_end(Span *rest) {
  value_skip_space(rest);
  return rest->size == 0;
}

bool value_take_integer(Span *rest, int64_t *integer) {
  value_skip_space(rest);
  const char *at = rest->data, *end = span_end(*rest);
  bool negative = at < end && *at == '-';
  at += negative;
  if (at == end || !is_digit(*at))
    return false;
  int64_t value = 0;
  for (; at < end && is_digit(*at); at++)
    if (ckd_mul(&value, value, 10) || ckd_add(&value, value, negative ? '0' - *at : *at - '0'))
      return false;
  *integer = value;
  advance_to(rest, at);
  return true;
}

bool value_take_word(Span *rest, Span *word) {
  value_skip_space(rest);
  size_t size = 0;
  while (size < rest->size && is_word_part(rest->data[size]))
    size++;
  *word = (Span){rest->data, size};
  advance_to(rest, span_end(*word));
  return size > 0;
}

const char *value_string_end(const char *at, const char *end) {
  for (const char *close = at; (close = memchr(close + 1, *at, (size_t)(end - close - 1)));) {
    const char *escapes = close;
    while (escapes[-1] == '\\')
      escapes--;
    if ((close - escapes) % 2 == 0)
      return close + 1;
  }
  return nullptr;
}

bool value_take_string(Span *rest, Span *quoted) {
  value_skip_space(rest);
  const char *end =
      rest->size && is_quote(*rest->data) ? value_string_end(rest->data, span_end(*rest)) : nullptr;
  if (!end)
    return false;
  *quoted = span_between(rest->data, end);
  advance_to(rest, end);
  return true;
}

bool value_take_integers(Span *rest, Arena *arena, const char *brackets, Integers *integers) {
  const char open[] = {brackets[0], '\0'}, close[] = {brackets[1], '\0'};
  Span cursor = *rest;
  if (!value_take(&cursor, open))
    return false;
  uint32_t count = 0, room = 4;
  int64_t *items = ARENA_NEW(arena, int64_t, room);
  while (!value_take(&cursor, close)) {
    if (count == room) {
      room *= 2;
      items = memcpy(ARENA_NEW(arena, int64_t, room), items, count * sizeof *items);
    }
    if ((count && !value_take(&cursor, ",")) || !value_take_integer(&cursor, &items[count]))
      return false;
    count++;
  }
  *integers = (Integers){items, count};
  *rest = cursor;
  return true;
}

bool value_integer(Span value, int64_t *integer) {
  return value_take_integer(&value, integer) && value_at_end(&value);
}

bool value_integers(Span value, Arena *arena, Integers *integers) {
  return value_take_integers(&value, arena, "{}", integers) && value_at_end(&value);
}

static const char escape_letters[] = "nrt\"'\\abfv?";
static const char escaped_bytes[] = "\n\r\t\"'\\\a\b\f\v?";
constexpr int ESCAPES_THAT_XLA_WRITES = 6;

// Reads what follows a backslash. An escape that C does not have stands for itself, backslash and all.
static const char *unescape(const char *at, const char *end, char *byte) {
  const char *letter = memchr(escape_letters, *at, sizeof escape_letters - 1);
  if (letter) {
    *byte = escaped_bytes[letter - escape_letters];
    return at + 1;
  }
  int base = *at == 'x' ? 16 : 8, value = 0;
  const char *first = at + (base == 16), *digit = first;
  for (; digit < end && digit < at + 3 && hex_value(*digit) >= 0 && hex_value(*digit) < base; digit++)
    value = value * base + hex_value(*digit);
  bool valid = digit > first && value <= 0xFF;
  *byte = (char)(valid ? value : '\\');
  return valid ? digit : at;
}

Span value_unquote(Arena *arena, Span quoted) {
  if (quoted.size < 2 || !is_quote(*quoted.data))
    return quoted;
  const char *at = quoted.data + 1, *end = span_end(quoted) - 1;
  if (!memchr(at, '\\', (size_t)(end - at)))
    return span_between(at, end);
  char *content = ARENA_NEW(arena, char, quoted.size), *out = content;
  while (at < end) {
    if (*at == '\\' && at + 1 < end)
      at = unescape(at + 1, end, out++);
    else
      *out++ = *at++;
  }
  return span_between(content, out);
}

void value_quote(Text *out, Span content) {
  text_add(out, "\"");
  for (size_t i = 0; i < content.size; i++) {
    unsigned char byte = (unsigned char)content.data[i];
    const char *escaped = memchr(escaped_bytes, byte, ESCAPES_THAT_XLA_WRITES);
    if (escaped)
      text_append(out, (Span){(char[]){'\\', escape_letters[escaped - escaped_bytes]}, 2});
    else if (byte < ' ' || byte > '~')
      text_format(out, "\\%03o", byte);
    else
      VECTOR_PUSH(*out, (char)byte);
  }
  text_add(out, "\"");
}

// White space, quotes and slashes, with a few others.
HOT_INLINE Bytes compacting_marks(const char *at) {
  Bytes bytes = simd_load(at);
  return (bytes <= '\'') | (bytes == '/');
}

// Copies up to the next byte that needs a closer look, leaving out each space that follows punctuation.
static const char *copy_plain(const char *at, const char *end, char **out) {
  char *to = *out;
  for (const char *block = at; end - block >= (ptrdiff_t)2 * SIMD_STRIDE; block += SIMD_STRIDE) {
    for (uint32_t marks = simd_stride_bits(block, compacting_marks); marks; marks &= marks - 1) {
      const char *mark = block + __builtin_ctz(marks);
      memcpy(to, at, SIMD_STRIDE);
      to += mark - at;
      if (*mark != ' ' || mark == at || is_name_part(mark[-1])) {
        *out = to;
        return mark;
      }
      at = mark + 1;
    }
    memcpy(to, at, SIMD_STRIDE);
    to += block + SIMD_STRIDE - at;
    at = block + SIMD_STRIDE;
  }
  *out = to;
  return at;
}

void value_compact(Text *out, Span value) {
  VECTOR_RESERVE(*out, value.size + 1);
  char *start = out->items + out->count, *to = start;
  const char *at = value.data, *end = span_end(value);
  while ((at = copy_plain(at, end, &to)) < end) {
    if ((*at > '\'' && *at != '/') || (!is_space(*at) && !is_quote(*at) && *at != '/')) {
      *to++ = *at++;
      continue;
    }
    Span rest = span_between(at, end);
    value_skip_space(&rest);
    if (rest.data > at) {
      if (to > start && rest.size && is_name_part(to[-1]) && is_name_part(*rest.data))
        *to++ = ' ';
      at = rest.data;
      continue;
    }
    // A string is kept as it is, and so is all that follows an open string or a stray slash.
    const char *close = is_quote(*at) ? value_string_end(at, end) : nullptr;
    size_t size = (size_t)((close ? close : end) - at);
    memcpy(to, at, size);
    to += size;
    at += size;
  }
  out->count += (size_t)(to - start);
}
