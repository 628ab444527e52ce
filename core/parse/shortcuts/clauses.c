// An attribute that is not known by its text alone.
#include "parse/shortcuts/pieces.h"

constexpr int NEAR_CALLEES = 8;
constexpr int FEW_CALLEES = 16;

HOT_INLINE const char *take_computation(Parser *parser, const char *at, uint32_t *callee) {
  Builder *builder = parser->builder;
  const NameTable *names = &parser->computation_names;
  const char *start = at + (*at == '%'), *end = simd_name_end(start);
  uint64_t hash = hash_text(span_between(start, end));
  // Computations are mostly called in their order, and the table is seldom in the processor's cache.
  uint32_t index = builder->next_callee;
  size_t last = index + NEAR_CALLEES < names->hashes.count ? index + NEAR_CALLEES : names->hashes.count;
  while (index < last && names->hashes.items[index] != hash)
    index++;
  *callee = index < last ? index : name_table_find(names, hash);
  if (*callee == NO_INDEX)
    return nullptr;
  if (*callee >= builder->next_callee)
    builder->next_callee = *callee + 1;
  return end;
}

const char *take_callees(Parser *parser, const char *start, const Key *key, const Attribute **attribute) {
  uint32_t callees[FEW_CALLEES], count = 0;
  bool listed = *start == '{' && key_takes_list(key);
  const char *at = take_computation(parser, start + listed, &callees[count++]);
  while (listed && at && count < FEW_CALLEES && memcmp(at, ", ", 2) == 0)
    at = take_computation(parser, at + 2, &callees[count++]);
  if (!at || (listed && *at++ != '}'))
    return nullptr;
  *attribute = attribute_of_callees(parser, key, span_between(start, at), callees, count);
  return at;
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
  const Key *key =
      *equals == '=' && is_name_start(*at) ? key_in_window(parser, span_between(at, equals)) : nullptr;
  if (!key || *keys & key->bit)
    return nullptr;
  *keys |= key->bit;
  const Attribute *attribute = nullptr;
  if (key->form == VALUE_CALLEES) {
    const char *end = take_callees(parser, value, key, &attribute);
    add_attribute(parser->builder, attribute);
    next_instruction(parser->builder)->calls = true;
    return end;
  }
  if (key->form == VALUE_CONTROLS)
    return take_controls(parser->builder, value);
  if (key->skipped && key->form == VALUE_BLOB && *value == '{')
    note_skipped(parser, key, at - 2);
  point_at(parser, value);
  if (!parse_plain_value(parser, key, at, &attribute))
    return nullptr;
  if (attribute)
    add_attribute(parser->builder, attribute);
  return place_reached(parser);
}
