// Attributes whose values name computations or instructions.
//
// A key that we don't know may do so too. Were its value taken as text, a change of what it names could pass.
#include "graph/value.h"
#include "parse/builder.h"

// names: name | '{' name % ',' '}'. Gives the first that the table lacks, or no text at all.
static Span resolve_names(const NameTable *table, Span rest, IndexVector *found) {
  bool listed = value_take(&rest, "{");
  found->count = 0;
  while (!listed || !value_take(&rest, "}")) {
    if (found->count && !value_take(&rest, ","))
      return rest;
    value_take(&rest, "%");
    Span name = span_between(rest.data, simd_name_end(rest.data));
    uint32_t number = is_name_start(*name.data) ? name_table_find(table, hash_text(name)) : NO_INDEX;
    if (number == NO_INDEX)
      return name.size ? name : rest;
    VECTOR_PUSH(*found, number);
    rest = span_between(span_end(name), span_end(rest));
    if (!listed)
      break;
  }
  return value_at_end(&rest) ? (Span){} : rest;
}

const Attribute *attribute_of_callees(Parser *parser, const Key *key, Span value, const uint32_t *callees,
                                      size_t count) {
  Attribute *attribute =
      arena_take(parser->call_pool, sizeof *attribute + count * sizeof *callees + value.size + 1);
  uint32_t *kept = (uint32_t *)(attribute + 1);
  for (size_t i = 0; i < count; i++)
    kept[i] = callees[i];
  char *text = memcpy(kept + count, value.data, value.size);
  text[value.size] = '\0';
  *attribute = (Attribute){.key = key->field,
                           .value = {text, value.size},
                           .id = key->form == VALUE_CALLEES ? key->calling_id : parser->attribute_count++,
                           .key_id = key->id,
                           .callee_count = (uint32_t)count,
                           .calls = true,
                           .callees = kept};
  return attribute;
}

static bool may_name_instructions(Span value) {
  return span_starts_with(value, "%") || span_starts_with(value, "{%");
}

// Leaves the computations in `callees`, or else gives the text at which that failed.
static bool names_computations(Parser *parser, const Key *key, Span value, Span *unknown) {
  *unknown = resolve_names(&parser->computation_names, value, &parser->callees);
  return !unknown->data && (parser->callees.count || key->form == VALUE_CALLEES);
}

bool may_hold_references(Parser *parser, const Key *key, Span value) {
  if (key->form != VALUE_PLAIN)
    return key->form == VALUE_CALLEES;
  if (may_name_instructions(value))
    return true;
  if (span_is(value, "true") || span_is(value, "false"))
    return false;
  Span unknown;
  // What a list that starts with a computation means depends on the module.
  if (names_computations(parser, key, value, &unknown) || parser->callees.count)
    return true;
  if (!key->skipped && unknown.size && is_name_start(*unknown.data)) {
    name_table_reserve(&parser->plain_words);
    name_table_add(&parser->plain_words, hash_text(unknown));
  }
  return false;
}

void note_computation_name(Parser *parser, uint64_t hash) {
  if (parser->plain_words.hashes.count && name_table_find(&parser->plain_words, hash) != NO_INDEX) {
    memo_table_clear(&parser->attributes);
    name_table_clear(&parser->plain_words);
    parser->patterns.stale = true;
  }
}

// They become the operands of an implied tuple with the key, which the instruction waits for, so that they
// count as edges and in their order.
static void link_instructions(Parser *parser, const Key *key, const IndexVector *named, Place place) {
  Builder *builder = parser->builder;
  scanner_need_everything(&parser->scanner);
  Instruction tuple = instruction_at(place);
  tuple.shape = &omitted_shape;
  tuple.opcode_id = OP_TUPLE;
  tuple.operand_count = (uint32_t)named->count;
  for (size_t i = 0; i < named->count; i++)
    builder_push_link(builder, named->items[i]);
  const Attribute *label = attribute_new(parser, parser->pool, key, SPAN("{}"));
  builder_push_link(builder, builder_add_aside(parser, tuple, label, (Span){}));
}

static const Attribute *as_text(Parser *parser, const Key *key, Span value) {
  Text name = {};
  text_format(&name, "text:%s", key->name.data);
  key = key_named(parser, text_span(&name));
  VECTOR_FREE(name);
  return attribute_of_content(parser, key, value);
}

uint32_t add_references(Parser *parser, const Key *key, Span value, Place place) {
  Builder *builder = parser->builder;
  IndexVector *named = &parser->callees;
  if (key->form == VALUE_PLAIN && may_name_instructions(value) &&
      !resolve_names(&builder->name_table, value, named).data) {
    link_instructions(parser, key, named, place);
    return 1;
  }
  Span unknown;
  if (!names_computations(parser, key, value, &unknown)) {
    if (key->form == VALUE_CALLEES)
      scanner_fail(&parser->scanner, place, "no computation '%.*s' is defined before this",
                   SPAN_FORMAT(span_clip(unknown, 200)));
    if (!key->skipped)
      builder_push_attribute(builder, attribute_new(parser, parser->pool, key, value));
    return 0;
  }
  const Attribute *attribute = attribute_of_callees(parser, key, value, named->items, named->count);
  builder_push_attribute(builder, attribute);
  // XLA's names have a `%` or a number. A plain word may only happen to be a computation's name too.
  if (key->form == VALUE_PLAIN && !strpbrk(attribute->value.data, "%."))
    builder_push_attribute(builder, as_text(parser, key, value));
  return 0;
}
