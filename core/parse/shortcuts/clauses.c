// An attribute that is not known by its text alone.
#include "parse/shortcuts/pieces.h"

enum { NEAR_CALLEES = 8 };

HOT_INLINE const char *take_callee(Parser *parser, const char *at, const Key *key) {
  Builder *builder = parser->builder;
  const NameTable *names = &parser->computation_names;
  const char *start = at + (*at == '%'), *end = simd_find(start, separators);
  uint64_t hash = hash_text(span_between(start, end));
  // Computations are mostly called in their order, and the table is seldom in the processor's cache.
  uint32_t callee = builder->next_callee;
  size_t last = callee + NEAR_CALLEES < names->hashes.count ? callee + NEAR_CALLEES : names->hashes.count;
  while (callee < last && names->hashes.items[callee] != hash)
    callee++;
  if (callee >= last)
    callee = name_table_find(names, hash);
  if (callee == NO_INDEX)
    return NULL;
  if (callee >= builder->next_callee)
    builder->next_callee = callee + 1;
  add_attribute(builder, attribute_of_callee(parser, key, span_between(at, end), callee));
  next_instruction(builder)->calls = true;
  return end;
}

static void note_skipped(Parser *parser, const Key *key, const char *comma) {
  size_t size = key->name.size + strlen(", ={");
  if (size <= sizeof parser->skipped.text) {
    memcpy(parser->skipped.text, comma, size);
    parser->skipped.size = size;
    parser->skipped.bytes = (uint32_t)(((uint64_t)1 << size) - 1);
    parser->skipped.key_bit = key->bit;
  }
}

const char *take_other_clause(Parser *parser, const char *at, uint64_t *keys) {
  const char *equals = simd_name_end(at), *value = equals + 1;
  const Key *key = *equals == '=' ? look_up(&parser->keys, at, equals) : NULL;
  if (!key || *keys & key->bit)
    return NULL;
  *keys |= key->bit;
  if (key->form == VALUE_CALLEES)
    return take_callee(parser, value, key);
  if (key->form == VALUE_CONTROLS)
    return take_controls(parser->builder, value);
  if (key->skipped && key->form == VALUE_BLOB && *value == '{')
    note_skipped(parser, key, at - 2);
  point_at(parser, value);
  const Attribute *attribute = NULL;
  if (!parse_plain_value(parser, key, at, &attribute) || (attribute && attribute->elided))
    return NULL;
  if (attribute)
    add_attribute(parser->builder, attribute);
  return place_reached(parser);
}
