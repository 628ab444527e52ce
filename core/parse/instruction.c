// Instructions and their operands.
#include "graph/value.h"
#include "parse/builder.h"

static const SpelledOpcode *add_opcode(Parser *parser, Span name, uint64_t hash) {
  Module *module = parser->module;
  SpelledOpcode *opcode = ARENA_NEW(&module->arena, SpelledOpcode, 1);
  name = arena_copy_span(&module->arena, name);
  *opcode = (SpelledOpcode){opcode_named(name), NOT_WRAPPED};
  if (opcode->id == OP_UNKNOWN)
    *opcode = async_shorthand(parser, name);
  if (opcode->id == OP_UNKNOWN) {
    if (module->unknown_opcodes.count == MAX_UNKNOWN_OPCODES)
      scanner_fail(&parser->scanner, parser->scanner.here, "more than the limit of %d unknown opcodes",
                   MAX_UNKNOWN_OPCODES);
    opcode->id += module->unknown_opcodes.count;
    VECTOR_PUSH(module->unknown_opcodes, name);
  }
  memo_table_add(&parser->opcodes, hash, name, opcode);
  return opcode;
}

const SpelledOpcode *opcode_spelt(Parser *parser, Span name) {
  uint64_t hash = hash_text(name);
  const SpelledOpcode *opcode = memo_table_find(&parser->opcodes, hash, name);
  return opcode || opcode_named(name) == OP_UNKNOWN ? opcode : add_opcode(parser, name, hash);
}

static SpelledOpcode parse_opcode(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  if (scanner_peek(scanner) == '%')
    scanner_expected(scanner, "an opcode");
  Span name = scanner_name(scanner, "an opcode");
  if (scanner_peek(scanner) != '(')
    scanner_expected(scanner, "'(' after the opcode");
  const SpelledOpcode *opcode = opcode_spelt(parser, name);
  return opcode ? *opcode : *add_opcode(parser, name, hash_text(name));
}

// '#' integer, after the name of a tuple. All its uses share one get-tuple-element.
static uint32_t parse_tuple_element(Parser *parser, uint32_t tuple, Place place) {
  Scanner *scanner = &parser->scanner;
  Builder *builder = parser->builder;
  const char *digits = ++scanner->here.at;
  Span rest = span_between(digits, scanner->end);
  int64_t index = 0;
  if (!is_digit(*digits) || !value_take_integer(&rest, &index))
    scanner_expected(scanner, "a tuple index after '#'");
  scanner->here.at = rest.data;
  Span name = span_between(place.at + (*place.at == '%'), rest.data);
  uint32_t known = name_table_find(&builder->name_table, hash_text(name));
  if (known != NO_INDEX)
    return known;

  parser->module->compact = true;
  const Shape *whole = builder->instructions.items[tuple].shape;
  if (whole->kind != SHAPE_OMITTED && (whole->kind != SHAPE_TUPLE || index >= whole->element_count))
    scanner_fail(scanner, place, "'%.*s' names an element that its tuple does not have",
                 SPAN_FORMAT(span_clip(name, 200)));
  Instruction element = instruction_at(place);
  element.shape = whole->kind == SHAPE_OMITTED ? whole : whole->elements[index];
  element.opcode_id = OP_GET_TUPLE_ELEMENT;
  element.operand_count = 1;
  const Attribute *attribute =
      attribute_of_content(parser, key_named(parser, SPAN("index")), span_between(digits, rest.data));
  builder_push_link(builder, tuple);
  return builder_add_aside(parser, element, attribute, name);
}

// A lone instruction's operands stand for parameters.
static uint32_t resolve_unknown_name(Parser *parser, Span name, const Shape *stated_shape, Place place) {
  if (!parser->lone_instruction || !stated_shape)
    scanner_fail(&parser->scanner, place, "no instruction '%.*s' is defined before this in its computation",
                 SPAN_FORMAT(span_clip(name, 200)));
  Instruction like = instruction_at(place);
  like.shape = stated_shape;
  return builder_add_parameter(parser, like, (uint32_t)parser->builder->instructions.count, name);
}

// reference: name ('#' integer)*
static uint32_t resolve(Parser *parser, Span name, const Shape *stated_shape, Place place) {
  Scanner *scanner = &parser->scanner;
  uint32_t index = name_table_find(&parser->builder->name_table, hash_text(name));
  if (__builtin_expect(index == NO_INDEX, 0))
    index = resolve_unknown_name(parser, name, stated_shape, place);
  for (int depth = 0; *scanner->here.at == '#'; depth++) {
    parser_check_depth(parser, depth);
    index = parse_tuple_element(parser, index, place);
  }
  if (!stated_shape)
    return index;
  const Shape *defined = parser->builder->instructions.items[index].shape;
  if (stated_shape != defined && defined->kind != SHAPE_OMITTED && !shape_compatible(stated_shape, defined))
    scanner_fail(scanner, place, "the operand '%.*s' is %.150s, not %.150s",
                 SPAN_FORMAT(span_clip(name, 100)), defined->text.data, stated_shape->text.data);
  return index;
}

static SpelledOpcode parse_operation(Parser *parser, Instruction *instruction);

// Hand-written text may have an instruction, without attributes, in place of an operand.
static uint32_t parse_nested_instruction(Parser *parser, const Shape *shape, Place place) {
  scanner_need_everything(&parser->scanner);
  parser->scanner.here = place;
  parser_check_depth(parser, ++parser->operand_depth);
  Instruction instruction = instruction_at(place);
  instruction.shape = shape ? shape : &omitted_shape;
  if (parse_operation(parser, &instruction).wrapped != NOT_WRAPPED)
    scanner_fail(&parser->scanner, place, "async shorthand cannot be nested in an operand list");
  parser->operand_depth--;
  return builder_add_implied(parser, instruction, (Span){});
}

// operand: [shape] (reference | operation)
static uint32_t parse_operand(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  char first = scanner_peek(scanner);
  const Shape *shape = nullptr;
  if (first != '%') {
    char after_name = *simd_name_end(scanner->here.at);
    shape = after_name == ',' || after_name == ')' ? nullptr : parse_optional_shape(parser);
    first = scanner_peek(scanner);
  }
  Place place = scanner->here;
  Span name = scanner_name(scanner, "an operand");
  if (first != '%' && *scanner->here.at != '#' && scanner_peek(scanner) == '(')
    return parse_nested_instruction(parser, shape, place);
  return resolve(parser, name, shape, place);
}

uint32_t parse_control_predecessors(Parser *parser) {
  uint32_t count = 0;
  Scanner *scanner = &parser->scanner;
  scanner_expect(scanner, '{', "'{' and the control predecessors");
  for (; !scanner_take(scanner, '}'); count++) {
    if (count)
      scanner_expect(scanner, ',', "',' or '}' after a control predecessor");
    scanner_peek(scanner);
    Place place = scanner->here;
    uint32_t index = resolve(parser, scanner_name(scanner, "a control predecessor"), nullptr, place);
    builder_push_link(parser->builder, index);
  }
  return count;
}

// What a constant or a parameter has between its parentheses.
const Attribute *parse_content(Parser *parser, const Key *key) {
  Scanner *scanner = &parser->scanner;
  Place place = scanner->here;
  scanner_skip_brackets(scanner);
  Span content = span_between(place.at + 1, scanner->here.at - 1);
  while (content.size && is_space(span_end(content)[-1]))
    content.size--;
  value_skip_space(&content);
  int64_t number = 0;
  if (content.size == 0 && key == parser->literal_key)
    scanner_fail(scanner, place, "the constant has no value");
  if (key == parser->parameter_key && (!value_integer(content, &number) || number < 0))
    scanner_fail(scanner, place, "expected a parameter's number between the parentheses");
  return attribute_of_content(parser, key, content);
}

// operation: opcode '(' (operand % ',' | literal | integer) ')'
static SpelledOpcode parse_operation(Parser *parser, Instruction *instruction) {
  Scanner *scanner = &parser->scanner;
  SpelledOpcode opcode = parse_opcode(parser);
  instruction->opcode_id = opcode.id;
  if (opcode.id == OP_CONSTANT || opcode.id == OP_PARAMETER) {
    const Key *key = opcode.id == OP_CONSTANT ? parser->literal_key : parser->parameter_key;
    builder_push_attribute(parser->builder, parse_content(parser, key));
    return opcode;
  }
  scanner->here.at++;
  if (!scanner_take(scanner, ')')) {
    do {
      uint32_t operand = parse_operand(parser);
      builder_push_link(parser->builder, operand);
      instruction->operand_count++;
    } while (scanner_take(scanner, ','));
    scanner_expect(scanner, ')', "',' or ')' after an operand");
  }
  return opcode;
}

// instruction: ['ROOT'] name '=' [shape] operation (',' key '=' value)*
void parse_instruction(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  Builder *builder = parser->builder;
  bool is_root = scanner_take_keyword(scanner, "ROOT");
  scanner_peek(scanner);
  Place place = scanner->here;
  Span name = scanner_name(scanner, "an instruction, or '}' to end the computation");
  scanner_expect(scanner, '=', "'=' after the instruction's name");

  Instruction instruction = instruction_at(place);
  const Shape *shape = parse_optional_shape(parser);
  instruction.shape = shape ? shape : &omitted_shape;
  SpelledOpcode opcode = parse_operation(parser, &instruction);
  for (size_t list = ++parser->list_count; scanner_take(scanner, ',');)
    instruction.control_count += parse_attribute(parser, list);

  if (opcode.wrapped != NOT_WRAPPED)
    async_note_shorthand(parser, opcode);
  uint32_t index = builder_add(parser, &instruction, name);
  if (is_root && builder->root != NO_INDEX)
    scanner_fail(scanner, place, "this computation already has a ROOT");
  builder->root = is_root ? index : builder->root;
}
