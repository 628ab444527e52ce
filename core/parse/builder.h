// Collecting the instructions of the computation that is being read.
#pragma once

#include "parse/parser.h"

// A name must be padded. Where its data is null, one is made up.
void builder_open(Parser *parser, Span name, uint32_t line);
// Takes the newest pending links, and the unsettled attributes.
uint32_t builder_add(Parser *parser, const Instruction *instruction, Span name);
uint32_t builder_add_implied(Parser *parser, Instruction instruction, Span name);
// One with a single attribute, which goes before the instruction that is being read.
uint32_t builder_add_aside(Parser *parser, Instruction instruction, const Attribute *attribute, Span name);
// Takes its shape and place from `like`.
uint32_t builder_add_parameter(Parser *parser, Instruction like, uint32_t number, Span name);
// Forgets what has been read since the last whole instruction.
void builder_drop_unfinished(Builder *builder);
[[noreturn]] void builder_refuse_name(Parser *parser, const Instruction *instruction, Span name);
// Hands the computation to the module, and gives its index.
uint32_t builder_close(Parser *parser, AttributeList attributes, bool cut);
void builder_free(Builder *builder);
Computation builder_view(const Builder *builder);

static inline uint32_t builder_root(const Builder *builder) {
  return builder->root == NO_INDEX ? (uint32_t)builder->instructions.count - 1 : builder->root;
}

static inline void builder_push_attribute(Builder *builder, const Attribute *attribute) {
  VECTOR_PUSH(builder->attributes, attribute);
}

static inline void builder_push_link(Builder *builder, uint32_t index) {
  VECTOR_PUSH(builder->pending_links, index);
}

static inline uint16_t column_of(Place place) {
  uint32_t column = place_column(place);
  return column < UINT16_MAX ? (uint16_t)column : UINT16_MAX;
}

static inline Instruction instruction_at(Place place) {
  return (Instruction){.line = place.line, .column = column_of(place)};
}
