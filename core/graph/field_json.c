// JSON in attribute values. A library would lose what we compare: the text of numbers, and bytes that are not
// UTF-8.
#include "base/limits.h"
#include "base/simd.h"
#include "graph/field_syntax.h"
#include "graph/value.h"

static int read_code_unit(const char *at, const char *end) {
  if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
    return -1;
  int unit = 0;
  for (int i = 2; i < 6; i++) {
    if (hex_value(at[i]) < 0)
      return -1;
    unit = unit * 16 + hex_value(at[i]);
  }
  return unit;
}

static char *write_utf8(char *out, int code) {
  static const int lead_bits[] = {0, 0xC0, 0xE0, 0xF0};
  int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(lead_bits[trailing] | code >> (6 * trailing));
  while (trailing--)
    *out++ = (char)(0x80 | (code >> (6 * trailing) & 0x3F));
  return out;
}

// Gives the place after the escape at `at`, or null.
static const char *unescape(const char *at, const char *end, char **out) {
  static const char letters[] = "\"\\/bfnrt", bytes[] = "\"\\/\b\f\n\r\t";
  const char *letter = memchr(letters, at[1], sizeof letters - 1);
  if (letter) {
    *(*out)++ = bytes[letter - letters];
    return at + 2;
  }
  int unit = read_code_unit(at, end);
  if (unit < 0)
    return nullptr;
  int low = read_code_unit(at + 6, end);
  bool paired = unit >> 10 == 0x36 && low >= 0 && low >> 10 == 0x37;
  *out = write_utf8(*out, paired ? 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF) : unit);
  return at + (paired ? 12 : 6);
}

[[gnu::noinline]] static bool read_any_string(Arena *arena, Span *rest, Span *content) {
  payload_skip_space(rest);
  const char *close =
      rest->size && *rest->data == '"' ? value_string_end(rest->data, span_end(*rest)) : nullptr;
  if (!close)
    return false;
  const char *at = rest->data + 1, *end = close - 1;
  *rest = span_between(close, span_end(*rest));
  *content = span_between(at, end);
  if (!memchr(at, '\\', content->size))
    return true;
  char *start = ARENA_NEW(arena, char, content->size), *out = start;
  while (at && at < end) {
    if (*at == '\\')
      at = unescape(at, end, &out);
    else
      *out++ = *at++;
  }
  *content = span_between(start, out);
  return at != nullptr;
}

HOT_INLINE Bytes string_marks(const char *at) {
  Bytes bytes = simd_load(at);
  return (bytes == '"') | (bytes == '\\');
}

// Most strings are short and have no escapes.
HOT_INLINE bool read_string(Arena *arena, Span *rest, Span *content) {
  uint32_t marks =
      rest->size > SIMD_STRIDE && *rest->data == '"' ? simd_stride_bits(rest->data + 1, string_marks) : 0;
  size_t size = marks ? (size_t)__builtin_ctz(marks) : 0;
  if (UNLIKELY(!marks || rest->data[size + 1] != '"')) {
    Span cursor = *rest; // so that the caller's can stay in registers
    bool read = read_any_string(arena, &cursor, content);
    *rest = cursor;
    return read;
  }
  *content = (Span){rest->data + 1, size};
  *rest = (Span){rest->data + size + 2, rest->size - size - 2};
  return true;
}

static const char *read_members(Arena *arena, Span rest, Field *parent, int depth);

HOT_INLINE bool read_value(Arena *arena, Span *rest, Field *field, int depth) {
  payload_skip_space(rest);
  if (rest->size == 0 || depth > MAX_NESTING)
    return false;
  const char *start = rest->data, *at = start, *end = span_end(*rest);
  field->syntax = SYNTAX_JSON;
  if (*start == '"') {
    field->kind = FIELD_STRING;
    return read_string(arena, rest, &field->text);
  }
  field->kind = *start == '{' ? FIELD_GROUP : *start == '[' ? FIELD_LIST : FIELD_BARE;
  if (field->kind == FIELD_BARE)
    while (at < end && (is_name_part(*at) || *at == '+'))
      at++;
  else if (end - at > 1 && at[1] == (*at == '{' ? '}' : ']'))
    at += 2;
  else
    at = read_members(arena, span_between(at + 1, end), field, depth);
  if (!at || at == start)
    return false;
  field->text = span_between(start, at);
  *rest = span_between(at, end);
  return true;
}

// Gives the place after the closing bracket, or null.
static const char *read_members(Arena *arena, Span rest, Field *parent, int depth) {
  bool keyed = parent->kind == FIELD_GROUP;
  char close = keyed ? '}' : ']';
  if (payload_take(&rest, close))
    return rest.data;
  Members members;
  members_start(&members);
  do {
    Field *child = members_add(&members, arena);
    if (keyed && !(read_string(arena, &rest, &child->key) && payload_take(&rest, ':')))
      return nullptr;
    if (!read_value(arena, &rest, child, depth + 1))
      return nullptr;
  } while (payload_take(&rest, ','));
  return payload_take(&rest, close) && members_finish(&members, arena, parent) ? rest.data : nullptr;
}

bool field_read_json(Arena *arena, Span *rest, Field *field, int depth) {
  return read_value(arena, rest, field, depth);
}
