// What the shortcuts share. A `take_` function starts at `at` and gives the place after its piece, or NULL to
// leave the whole line to the grammar.
#pragma once

#include "parse/builder.h"
#include "parse/shortcuts/landmarks.h"

// Room is made for some lines at a time: for all their attributes, a short name, and the operands that one
// step finds.
enum { LINES_AHEAD = 32, NEAR_OPERANDS = DOUBLE_STRIDE / 4 + 1, LINE_ATTRIBUTES = KEY_BITS + 2 };

// A line is written after the builder's last items, where room has been made. What a line that is given up
// leaves of its name and links does no harm there.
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

// Puts the scanner at a piece of the line, for one of the grammar's productions.
static inline void point_at(Parser *parser, const char *at) {
  parser->scanner.here = parser->scanner.committed;
  parser->scanner.here.at = at;
}

// Where that production stopped; NULL if on another line.
static inline const char *place_reached(const Parser *parser) {
  return parser->scanner.here.line == parser->scanner.committed.line ? parser->scanner.here.at : NULL;
}

// heads.c
// For a head that is new, or whose end was guessed wrong. NULL to leave the line.
const Head *find_head(Parser *parser, const char *at, const char *guess);

// operands.c
const char *take_any_operands(Parser *parser, const char *at);
const char *take_controls(Builder *builder, const char *at);

// contents.c
const char *take_content(Parser *parser, const char *at, const Key *key);

// clauses.c
// `at` is at the key, which is added to the bits of those that the line has had.
const char *take_other_clause(Parser *parser, const char *at, uint64_t *keys);
