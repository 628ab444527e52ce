// Computations that may come again: the layers of a model share their fusions and reductions, and dumps that
// are read together mostly differ in their names.
//
// A pattern is only a guess at the next lines, which shortcuts/repeats.c compares with the text. It is made
// of pieces that the shortcuts have looked up, so each means the same wherever it stands.
#include "parse/builder.h"

// Once they fill this much, no more are kept.
constexpr int PATTERN_MEMORY = 16 << 20;

static Digest result_digest(const Shape *result) {
  return result ? result->digest : omitted_shape.digest;
}

static void forget(Patterns *patterns) {
  patterns->all.count = 0;
  arena_reset(&patterns->arena);
  digest_map_free(&patterns->by_result);
  patterns->stale = false;
}

void pattern_start(Parser *parser) {
  Patterns *patterns = &parser->patterns;
  Builder *builder = parser->builder;
  // Repeats within one module alone seldom pay for keeping its patterns.
  builder->can_be_pattern = !parser->options.is_last;
  if (patterns->stale)
    forget(patterns);
  const Shape *result = builder->result;
  size_t index = parser->module->computation_count;
  uint32_t number = index < patterns->by_computation.count ? patterns->by_computation.items[index] : NO_INDEX;
  if (number >= patterns->all.count || patterns->all.items[number].result != result)
    number = digest_map_get(&patterns->by_result, result_digest(result));
  builder->pattern = number == NO_INDEX ? nullptr : &patterns->all.items[number];
}

// An attribute that calls does not outlast its computation.
static void replace_calls(Parser *parser, const Attribute **attributes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (attributes[i]->calls)
      attributes[i] = &key_in_window(parser, attributes[i]->key)->call;
}

// Gives its number, or NO_INDEX when there is no room.
static uint32_t keep(Parser *parser, const Builder *builder) {
  Patterns *patterns = &parser->patterns;
  size_t count = builder->instructions.count, link_bytes = builder->links.count * sizeof(uint32_t),
         attribute_bytes = builder->attributes.count * sizeof(Attribute *);
  size_t held = patterns->arena.total + patterns->all.count * sizeof(Pattern);
  if (held + count * sizeof(PatternLine) + link_bytes + attribute_bytes > PATTERN_MEMORY)
    return NO_INDEX;
  PatternLine *lines = arena_take(&patterns->arena, count * sizeof *lines);
  const uint32_t *links = arena_copy(&patterns->arena, builder->links.items, link_bytes);
  const Attribute **attributes =
      arena_copy(&patterns->arena, (const void *)builder->attributes.items, attribute_bytes);
  for (size_t i = 0; i < count; i++) {
    const Instruction *instruction = &builder->instructions.items[i];
    lines[i] = (PatternLine){builder->heads.items[i], instruction->operand_count,
                             instruction->attribute_count, instruction->calls};
    if (instruction->calls)
      replace_calls(parser, attributes + instruction->first_attribute, instruction->attribute_count);
  }
  uint32_t number = (uint32_t)patterns->all.count;
  VECTOR_PUSH(patterns->all,
              (Pattern){(uint32_t)count, (uint32_t)builder->links.count, (uint32_t)builder->attributes.count,
                        builder->root, builder->result, lines, links, attributes});
  return *digest_map_slot(&patterns->by_result, result_digest(builder->result)) = number;
}

void pattern_settle(Parser *parser, Computation *computation) {
  Patterns *patterns = &parser->patterns;
  const Builder *builder = parser->builder;
  computation->repeats = builder->pattern && builder->repeated == builder->pattern->line_count &&
                         builder->repeated == computation->instruction_count;
  computation->pattern = computation->repeats      ? (uint32_t)(builder->pattern - patterns->all.items)
                         : builder->can_be_pattern ? keep(parser, builder)
                                                   : NO_INDEX;
  if (computation->index == patterns->by_computation.count)
    VECTOR_PUSH(patterns->by_computation, NO_INDEX);
  patterns->by_computation.items[computation->index] = computation->pattern;
}

void patterns_free(Patterns *patterns) {
  VECTOR_FREE(patterns->all);
  arena_free(&patterns->arena);
  VECTOR_FREE(patterns->by_computation);
  digest_map_free(&patterns->by_result);
}
