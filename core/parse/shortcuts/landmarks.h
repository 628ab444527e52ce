// Where the pieces of a line end, if XLA printed it. These are guesses, which a look-up confirms.
#pragma once

#include "base/simd.h"
#include "graph/characters.h"

constexpr int DOUBLE_STRIDE = 2 * SIMD_STRIDE;

HOT_INLINE uint64_t double_stride_bits(const char *at, ByteClass test) {
  return simd_stride_bits(at, test) | (uint64_t)simd_stride_bits(at + SIMD_STRIDE, test) << SIMD_STRIDE;
}

// Blanks, and the punctuation that follows an opcode or an operand.
HOT_INLINE Bytes separators(const char *at) {
  return simd_load(at) < '-';
}

// The end of the line, the `, ` before a key, or the start of a name.
HOT_INLINE Bytes clause_ends(const char *at) {
  Bytes bytes = simd_load(at);
  return (bytes < '\r' + 1) | (bytes == '%') |
         ((bytes == ',') & (simd_load(at + 1) == ' ') & simd_in_range(simd_load(at + 2), 'a', 'z'));
}

// The end of the line, or the `) ` after a tuple's shape.
HOT_INLINE Bytes tuple_ends(const char *at) {
  Bytes bytes = simd_load(at);
  return (bytes <= '\r') | ((bytes == ')') & (simd_load(at + 1) == ' '));
}

// For an operand: element types are short, and no name has a bracket.
HOT_INLINE bool is_shape_start(const char *at) {
  Bytes bytes = simd_load(at);
  uint32_t brackets = simd_bits(bytes == '['), ends = simd_bits(separators(at));
  return *at == '(' || (brackets & (ends - 1) & ~ends);
}

// The space after a shape; null when there is none.
HOT_INLINE const char *shape_end(const char *at) {
  if (LIKELY(*at != '(')) {
    at = simd_word_end(at);
    return *at == ' ' ? at : nullptr;
  }
  at = simd_find(at, tuple_ends);
  return *at == ')' ? at + 1 : nullptr;
}

// A `(` after a small letter, as no name or layout has.
HOT_INLINE Bytes operand_starts(const char *at) {
  return (simd_load(at) == '(') & (simd_load(at - 1) > '`');
}

// The `(` after the opcode, looking from the instruction's name; `at` itself when none is near.
HOT_INLINE const char *head_end(const char *at) {
  uint64_t starts = double_stride_bits(at + 1, operand_starts);
  if (LIKELY(starts))
    return at + 1 + __builtin_ctzll(starts);
  starts = double_stride_bits(at + 1 + DOUBLE_STRIDE, operand_starts);
  return starts ? at + 1 + DOUBLE_STRIDE + __builtin_ctzll(starts) : at;
}

// What ends a name in `%a, %b)`, and what no name may hold.
HOT_INLINE Bytes operand_ends(const char *at) {
  Bytes bytes = simd_load(at);
  return separators(at) & ~((bytes == ' ') | (bytes == '%'));
}

// Past `/*index=5*/`, or `at` itself.
HOT_INLINE const char *index_comment_end(const char *at) {
  const char *end = at + strlen("/*index=");
  if (memcmp(at, "/*index=", strlen("/*index=")) != 0)
    return at;
  while (is_digit(*end))
    end++;
  return memcmp(end, "*/", 2) == 0 ? end + 2 : at;
}

HOT_INLINE Bytes quotes(const char *at) {
  return simd_load(at) == '"';
}

// Braces, backslashes and control bytes, with a few others that cost nothing to include.
HOT_INLINE Bytes group_marks(const char *at) {
  Bytes bytes = simd_load(at);
  return ~simd_in_range(bytes, ' ', 'z') | (bytes == '\\');
}

// Just past the closing brace of a group that has no group or line break in it; null for any other. This one
// is exact.
HOT_INLINE const char *flat_group_end(const char *at) {
  for (uint64_t quotes_passed = 0;;) {
    uint64_t marks = double_stride_bits(at, group_marks);
    quotes_passed ^= double_stride_bits(at, quotes) & (marks ^ (marks - 1));
    if (!marks) {
      at += DOUBLE_STRIDE;
      continue;
    }
    at += __builtin_ctzll(marks);
    if (LIKELY(!__builtin_parityll(quotes_passed)))
      return *at == '}' ? at + 1 : nullptr;
    at += *at == '\\';
    if ((unsigned char)*at++ < ' ')
      return nullptr;
  }
}
