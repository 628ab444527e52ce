// Operands in any of the forms that XLA has printed, and control predecessors.
#include "parse/shortcuts/pieces.h"

HOT_INLINE const char *take_name(const NameTable *names, const char *at, uint32_t *index) {
  const char *end = simd_find(at, separators);
  *index = name_table_find(names, hash_text(span_between(at, end)));
  return LIKELY(*index != NO_INDEX) ? end : nullptr;
}

// Older releases print each operand's shape before it.
HOT_INLINE const char *take_shaped_operand(Parser *parser, const char *at, uint32_t *index) {
  const Builder *builder = parser->builder;
  const char *blank = shape_end(at);
  if (UNLIKELY(!blank))
    return nullptr;
  const char *end = LIKELY(blank[1] == '%') ? take_name(&builder->name_table, blank + 2, index)
                                            : take_name(&builder->name_table, blank + 1, index);
  if (UNLIKELY(!end))
    return nullptr;
  const Shape *shape = builder->instructions.items[*index].shape;
  bool is_its_text =
      at + shape->text.size == blank && simd_equal_prefix(at, shape->text.data, shape->text.size);
  return LIKELY(is_its_text) || shape_spelt(parser, span_between(at, blank)) == shape ? end : nullptr;
}

HOT_INLINE const char *take_operand(Parser *parser, const NameTable *names, const char *at, uint32_t *index) {
  at = UNLIKELY(*at == '/') ? index_comment_end(at) : at;
  if (*at == '%')
    return take_name(names, at + 1, index);
  return is_shape_start(at) ? take_shaped_operand(parser, at, index) : take_name(names, at, index);
}

const char *take_any_operands(Parser *parser, const char *at) {
  Builder *builder = parser->builder;
  for (;; at += 2) {
    uint32_t index = 0;
    at = take_operand(parser, &builder->name_table, at, &index);
    if (UNLIKELY(!at))
      return nullptr;
    add_link(builder, index);
    if (*at == ')')
      return at + 1;
    if (UNLIKELY(memcmp(at, ", ", 2) != 0))
      return nullptr;
  }
}

const char *take_controls(Builder *builder, const char *at) {
  Instruction *instruction = next_instruction(builder);
  builder->can_be_pattern = false;
  for (const char *before = "{%"; span_starts_with((Span){at, SIMD_STRIDE}, before); before = ", %") {
    at += strlen(before);
    Span name = span_between(at, simd_name_end(at));
    uint32_t index = name_table_find(&builder->name_table, hash_text(name));
    if (index == NO_INDEX)
      return nullptr;
    add_link(builder, index);
    instruction->control_count++;
    at = span_end(name);
    if (*at == '}')
      return at + 1;
  }
  return nullptr;
}
