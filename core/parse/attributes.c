// `, key=value`: finding where a value ends.
#include "parse/builder.h"

// Any other key has a plain value, so an attribute that XLA adds is read like the rest.
static const struct {
  const char *name;
  ValueForm form;
} special_keys[] = {
    {"backend_config", VALUE_BLOB},
    {"frontend_attributes", VALUE_BLOB},
    {"metadata", VALUE_BLOB},
    {"control-predecessors", VALUE_CONTROLS},
    {"literal", VALUE_LITERAL},
    {"replica_groups", VALUE_DEVICE_GROUPS},
    {"to_apply", VALUE_CALLEES},
    {"calls", VALUE_CALLEES},
    {"condition", VALUE_CALLEES},
    {"body", VALUE_CALLEES},
    {"true_computation", VALUE_CALLEES},
    {"false_computation", VALUE_CALLEES},
    {"branch_computations", VALUE_CALLEES},
    {"select", VALUE_CALLEES},
    {"scatter", VALUE_CALLEES},
    {"called_computations", VALUE_CALLEES},
    {"kind", VALUE_WORD},
    {"direction", VALUE_WORD},
    {"type", VALUE_WORD},
    {"algorithm", VALUE_WORD},
    {"distribution", VALUE_WORD},
    {"fft_type", VALUE_WORD},
    {"operand_precision", VALUE_WORD},
};

static Key *add_key(Parser *parser, Span name, uint64_t hash) {
  Arena *arena = parser->pool;
  Key *key = ARENA_NEW(arena, Key, 1);
  *key = (Key){.call.calls = true, .name = arena_copy_span(arena, name), .id = (uint32_t)parser->keys.count};
  key->bit = (uint64_t)1 << (key->id < KEY_BITS ? key->id : KEY_BITS - 1);
  // Rules know the instruction's own name and shape by these words, and must not take an attribute for them.
  key->field = span_is(name, "name")    ? SPAN("attribute:name")
               : span_is(name, "shape") ? SPAN("attribute:shape")
                                        : key->name;
  for (size_t i = 0; i < sizeof special_keys / sizeof *special_keys; i++)
    if (span_is(name, special_keys[i].name))
      key->form = special_keys[i].form;
  key->calling_id = key->form == VALUE_CALLEES ? parser->attribute_count++ : NO_INDEX;
  key->skipped = key->form != VALUE_CALLEES && key->form != VALUE_CONTROLS && key->form != VALUE_LITERAL &&
                 parser->options.skips && parser->options.skips(parser->options.context, key->field);
  memo_table_add(&parser->keys, hash, key->name, key);
  return key;
}

Key *key_in_window(Parser *parser, Span name) {
  uint64_t hash = hash_text(name);
  Key *key = memo_table_find(&parser->keys, hash, name);
  return key ? key : add_key(parser, name, hash);
}

Key *key_named(Parser *parser, Span name) {
  return key_in_window(parser, parser_padded(parser, name));
}

static Span copy_without_carriage_returns(Arena *arena, Span value) {
  Span copy = arena_copy_span(arena, value);
  char *out = memchr(copy.data, '\r', copy.size);
  if (!out)
    return copy;
  for (const char *at = out; at < span_end(copy); at++)
    if (at[0] != '\r' || at[1] != '\n')
      *out++ = *at;
  *out = '\0';
  return span_between(copy.data, out);
}

Attribute *attribute_new(Parser *parser, Arena *arena, const Key *key, Span value) {
  Attribute *attribute = ARENA_NEW(arena, Attribute, 1);
  attribute->key = arena == parser->pool ? key->field : arena_copy_span(arena, key->field);
  attribute->value = copy_without_carriage_returns(arena, value);
  attribute->id = parser->attribute_count++;
  attribute->key_id = key->id;
  return attribute;
}

// The value is the end of the spelling.
static const Attribute *add_clause(Parser *parser, const Key *key, Span spelling, Span value, uint64_t hash) {
  Clause *clause = arena_take(parser->pool, sizeof *clause + spelling.size + 1);
  Span kept = {memcpy(clause->text, spelling.data, spelling.size), spelling.size};
  clause->text[spelling.size] = '\0';
  clause->key_bit = key->bit;
  clause->size = spelling.size;
  clause->attribute = (Attribute){
      .key = key->field,
      .value = memchr(value.data, '\r', value.size) ? copy_without_carriage_returns(parser->pool, value)
                                                    : (Span){span_end(kept) - value.size, value.size},
      .id = parser->attribute_count++,
      .key_id = key->id,
      .elided = key->form == VALUE_LITERAL && memmem(value.data, value.size, "...", 3),
  };
  parser->knows_elided |= clause->attribute.elided;
  memo_table_add(&parser->attributes, hash, kept, clause);
  return &clause->attribute;
}

const Attribute *attribute_of_content(Parser *parser, const Key *key, Span value) {
  uint64_t hash = content_hash(key, value);
  const Attribute *known = memo_table_find(&parser->attributes, hash, value);
  return known ? known : add_clause(parser, key, value, value, hash);
}

// Up to white space, a comma, a comment or a closing bracket that is outside all brackets and strings.
static void skip_run(Scanner *scanner) {
  for (;;) {
    const char *at = scanner->here.at = simd_name_end(scanner->here.at);
    switch (*at) {
    case ',':
    case ')':
    case ']':
    case '}':
    case '/': return;
    case '(':
    case '[':
    case '{': scanner_skip_brackets(scanner); break;
    case '"':
    case '\'': scanner_skip_string(scanner); break;
    default:
      if ((unsigned char)*at <= ' ')
        return;
      scanner->here.at++;
    }
  }
}

// mesh: ('mesh' | 'single_device' | 'maximal_mesh') '[' axes ']' [', device_ids=(' ... ')'] '{' axes '}'
static void skip_mesh(Scanner *scanner) {
  scanner_name(scanner, "a mesh");
  if (scanner_peek(scanner) != '[')
    scanner_expected(scanner, "'[' and the mesh's axes");
  scanner_skip_brackets(scanner);
  if (scanner_take(scanner, ',')) {
    if (!scanner_take_keyword(scanner, "device_ids") || !scanner_take(scanner, '=') ||
        scanner_peek(scanner) != '(')
      scanner_expected(scanner, "the mesh's device_ids=(...)");
    scanner_skip_brackets(scanner);
  }
  if (scanner_peek(scanner) != '{')
    scanner_expected(scanner, "'{' and the axes that the groups run along");
  scanner_skip_brackets(scanner);
}

static inline Span skip_value(Scanner *scanner, ValueForm form) {
  char first = scanner_peek(scanner);
  const char *start = scanner->here.at;
  if (first == '{') {
    (form == VALUE_BLOB ? scanner_skip_blob : scanner_skip_brackets)(scanner);
  } else if (form == VALUE_DEVICE_GROUPS && (first == 'm' || first == 's')) {
    skip_mesh(scanner);
  } else {
    skip_run(scanner);
    if (scanner->here.at == start)
      scanner_expected(scanner, "the attribute's value");
    // The shape has gone by, with its layout if it has one; the elements follow.
    if (form == VALUE_LITERAL && (first != '(' || scanner->here.at[1] == '('))
      skip_value(scanner, VALUE_PLAIN);
  }
  return span_between(start, scanner->here.at);
}

static inline Key *parse_key(Parser *parser, size_t list) {
  Scanner *scanner = &parser->scanner;
  Span name = scanner_name(scanner, "an attribute after ','");
  Key *key = key_in_window(parser, name);
  Place place = {name.data, scanner->here.line_start, scanner->here.line};
  scanner_expect(scanner, '=', "'=' after the attribute's name");
  if (key->last_list == list)
    scanner_fail(scanner, place, "the attribute '%.*s' is given twice", SPAN_FORMAT(span_clip(name, 200)));
  key->last_list = list;
  return key;
}

static bool take_plain_value(Parser *parser, const Key *key, const char *start, Span value,
                             const Attribute **attribute) {
  Span spelling = span_between(start, span_end(value));
  uint64_t hash = key->skipped ? 0 : hash_text(spelling);
  *attribute = key->skipped ? nullptr : memo_table_find(&parser->attributes, hash, spelling);
  if (*attribute)
    return true;
  if (may_hold_references(parser, key, value))
    return false;
  *attribute = key->skipped ? nullptr : add_clause(parser, key, spelling, value, hash);
  return true;
}

bool parse_plain_value(Parser *parser, const Key *key, const char *start, const Attribute **attribute) {
  return take_plain_value(parser, key, start, skip_value(&parser->scanner, key->form), attribute);
}

uint32_t parse_attribute(Parser *parser, size_t list) {
  Scanner *scanner = &parser->scanner;
  scanner_peek(scanner);
  const char *start = scanner->here.at;
  Key *key = parse_key(parser, list);
  if (key->form == VALUE_CONTROLS)
    return parse_control_predecessors(parser);
  if (key->form == VALUE_CALLEES && scanner_peek(scanner) == '{' && !key_takes_list(key)) {
    // Hand-written text may have a body in place of a computation's name.
    uint32_t callee = parse_inline_computation(parser);
    builder_push_attribute(parser->builder, attribute_of_callees(parser, key, SPAN("{...}"), &callee, 1));
    return 0;
  }
  Place place = scanner->here;
  Span value = skip_value(scanner, key->form);
  const Attribute *attribute = nullptr;
  if (!take_plain_value(parser, key, start, value, &attribute))
    return add_references(parser, key, value, place);
  if (attribute)
    builder_push_attribute(parser->builder, attribute);
  return 0;
}

void parse_loose_attributes(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  size_t list = ++parser->list_count;
  parser->loose_attributes.count = 0;
  while (scanner_take(scanner, ',') ||
         span_starts_with(span_between(scanner->here.at, scanner->end), "debug_attributes=")) {
    const Key *key = parse_key(parser, list);
    const Attribute *attribute =
        attribute_new(parser, &parser->module->arena, key, skip_value(scanner, key->form));
    VECTOR_PUSH(parser->loose_attributes, attribute);
  }
}
