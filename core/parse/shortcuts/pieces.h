// What the shortcuts share. A `take_` function starts at `at` and gives the place after its piece, or null to
// leave the whole line to the grammar.
#pragma once

#include "parse/builder.h"
#include "parse/shortcuts/landmarks.h"

// Room is made for some lines at a time: for all their attributes, a short name, and the operands that one
// step finds.
constexpr int LINES_AHEAD = 32;
constexpr int NEAR_OPERANDS = DOUBLE_STRIDE / 4 + 1;
constexpr int LINE_ATTRIBUTES = KEY_BITS + 2;

// A line is written after the builder's last items, where room has been made.
HOT_INLINE Instruction *next_instruction(Builder *builder) {
  return &builder->instructions.items[builder->instructions.count];
}

HOT_INLINE void add_near_link(Builder *builder, uint32_t index) {
  builder->links.items[builder->links.count++] = index;
}

HOT_INLINE void add_link(Builder *builder, uint32_t index) {
  VECTOR_RESERVE(builder->links, 1 + (size_t)LINES_AHEAD * NEAR_OPERANDS);
  add_near_link(builder, index);
}

HOT_INLINE void add_attribute(Builder *builder, const Attribute *attribute) {
  builder->attributes.items[builder->attributes.count++] = attribute;
}

HOT_INLINE void *look_up(const MemoTable *table, const char *start, const char *end) {
  Span text = span_between(start, end);
  return memo_table_find(table, hash_text(text), text);
}

constexpr int INDENT = 2;
constexpr int ROOT_SIZE = sizeof "ROOT " - 1;

// The name in `ROOT %name = `. Its data is null when the line starts otherwise.
HOT_INLINE Span take_own_name(const char *start, bool *is_root) {
  const char *at = start + 1;
  if (UNLIKELY(*start != '%')) {
    *is_root = memcmp(start, "ROOT ", ROOT_SIZE) == 0;
    start += *is_root ? ROOT_SIZE : 0;
    at = start + (*start == '%');
  }
  const char *end = simd_name_end(at);
  if (UNLIKELY(!is_name_start(*at)) || UNLIKELY(memcmp(end, " =", 2) != 0) || UNLIKELY(end[2] != ' '))
    return (Span){};
  return span_between(at, end);
}

HOT_INLINE bool starts_skipped_group(const Parser *parser, const char *at) {
  return !(simd_differences(at, parser->skipped.text) & parser->skipped.bytes);
}

// Puts the scanner at a piece of the line, for one of the grammar's productions.
static inline void point_at(Parser *parser, const char *at) {
  parser->scanner.here = parser->scanner.committed;
  parser->scanner.here.at = at;
}

// Where that production stopped; null if on another line.
static inline const char *place_reached(const Parser *parser) {
  return parser->scanner.here.line == parser->scanner.committed.line ? parser->scanner.here.at : nullptr;
}

// heads.c
// For a head that is new, or whose end was guessed wrong. Null to leave the line.
const Head *find_head(Parser *parser, const char *at, const char *guess);

// operands.c
const char *take_any_operands(Parser *parser, const char *at);
const char *take_controls(Builder *builder, const char *at);

// contents.c
const char *take_content(Parser *parser, const char *at, const Key *key);

// repeats_add.c
// Gives the builder its pattern's instructions up to `count`, the first of them at the scanner's line. It has
// their names, the hashes of those, and their attributes already.
void add_repeated_instructions(Parser *parser, size_t count);

// clauses.c
// `start` is at the value of a key that names computations.
const char *take_callees(Parser *parser, const char *start, const Key *key, const Attribute **attribute);
// `at` is at the key, which is added to the bits of those that the line has had.
const char *take_other_clause(Parser *parser, const char *at, uint64_t *keys);
