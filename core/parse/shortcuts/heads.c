// A line's shape and opcode, when they are not found at once.
#include "parse/shortcuts/pieces.h"

// Null for an opcode that only the grammar can place.
static const Head *learn_head(Parser *parser, const char *at, const char *blank, const char *open) {
  const SpelledOpcode *opcode = opcode_spelt(parser, span_between(blank + 1, open));
  if (!opcode || is_generic_async(opcode->id))
    return nullptr;
  const Shape *shape = shape_spelt(parser, span_between(at, blank));
  if (!shape)
    return nullptr;
  Span text = span_between(at, open);
  Head *head = arena_take(parser->pool, sizeof *head + text.size);
  head->shape = shape;
  head->content = opcode->id == OP_CONSTANT    ? parser->literal_key
                  : opcode->id == OP_PARAMETER ? parser->parameter_key
                                               : nullptr;
  head->size = (uint32_t)text.size;
  head->opcode_id = opcode->id;
  memo_table_add(&parser->heads, hash_text(text), (Span){memcpy(head->text, at, text.size), text.size}, head);
  return head;
}

const Head *find_head(Parser *parser, const char *at, const char *guess) {
  const char *blank = shape_end(at), *open = blank ? simd_find(blank + 1, separators) : "";
  if (*open != '(')
    return nullptr;
  const Head *head = open == guess ? nullptr : look_up(&parser->heads, at, open);
  return head ? head : learn_head(parser, at, blank, open);
}
