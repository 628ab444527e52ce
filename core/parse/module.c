// Modules and computations. The text is read in steps, each of which can be started again (see scanner.h).
#include "base/failure.h"
#include "parse/builder.h"

static AttributeList keep_loose_attributes(Parser *parser) {
  AttributeVector *loose = &parser->loose_attributes;
  if (loose->count == 0)
    return (AttributeList){};
  parser_check_attribute_count(parser, loose->count);
  return (AttributeList){
      arena_copy(&parser->module->arena, (const void *)loose->items, loose->count * sizeof(Attribute *)),
      (uint32_t)loose->count};
}

// table: heading (integer (string | '{' ... '}'))*
static void parse_source_table(Parser *parser, const char *heading) {
  Scanner *scanner = &parser->scanner;
  if (!scanner_take_keyword(scanner, heading))
    return;
  scanner_peek(scanner);
  const char *start = scanner->here.at, *end = start;
  for (; is_digit(scanner_peek(scanner)); end = scanner->here.at) {
    while (is_digit(*scanner->here.at))
      scanner->here.at++;
    if (is_quote(scanner_peek(scanner)))
      scanner_skip_string(scanner);
    else if (*scanner->here.at == '{')
      scanner_skip_brackets(scanner);
    else
      scanner_expected(scanner, "a string or '{' in a row of the table");
  }
  const Attribute *table = attribute_new(parser, &parser->module->arena, key_named(parser, span_of(heading)),
                                         span_between(start, end));
  VECTOR_PUSH(parser->loose_attributes, table);
}

// header: 'HloModule' name (',' key '=' value)* table*
static void parse_header(Parser *parser) {
  static const char *const headings[] = {"FileNames", "FunctionNames", "FileLocations", "StackFrames"};
  Scanner *scanner = &parser->scanner;
  Module *module = parser->module;
  if (scanner_peek(scanner) == '\0')
    scanner_fail(scanner, scanner->here,
                 "the file is empty; if it came from a compile, see that the compilation cache was off");
  uint32_t line = scanner->here.line;
  if (!scanner_take_keyword(scanner, "HloModule"))
    return;
  module->header_line = line;
  Span name = scanner_name(scanner, "the module's name");
  if (span_is(name, "ENTRY"))
    scanner_fail(scanner, scanner->here, "expected the module's name before ENTRY");
  scanner->here.at += *scanner->here.at == ':';
  parse_loose_attributes(parser);
  for (size_t i = 0; i < sizeof headings / sizeof *headings; i++)
    parse_source_table(parser, headings[i]);
  module->name = arena_copy_span(&module->arena, name);
  module->attributes = keep_loose_attributes(parser);
  const Attribute *scheduled = attribute_named(module->attributes, SPAN("is_scheduled"));
  module->scheduled = scheduled && span_is(scheduled->value, "true");
}

// signature: '(' parameters ')' '->' shape. It only repeats the body, and XLA too checks just the result.
static const Shape *parse_signature(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  if (scanner_peek(scanner) != '(')
    return nullptr;
  scanner_skip_brackets(scanner);
  if (scanner_peek(scanner) != '-' || scanner->here.at[1] != '>')
    scanner_expected(scanner, "'->' and the computation's result");
  scanner->here.at += 2;
  return parse_shape(parser);
}

static void parse_lone_instruction(Parser *parser, Place place) {
  Scanner *scanner = &parser->scanner;
  scanner_need_everything(scanner);
  scanner->here = place;
  parser->lone_instruction = true;
  builder_open(parser, (Span){}, place.line);
  parse_instruction(parser);
  if (scanner_peek(scanner) != '\0')
    scanner_fail(scanner, place,
                 "these instructions are in no computation; the start of the file may be missing");
  builder_close(parser, (AttributeList){}, false);
}

// opening: ['ENTRY'] name [signature] '{'
static void parse_opening(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  Module *module = parser->module;
  Place place = scanner->here;
  bool has_words = *place.at != '%';
  if (has_words && scanner_take_keyword(scanner, "HloModule"))
    scanner_fail(scanner, place, "a second module starts here; a file holds one");
  bool marked_entry = has_words && scanner_take_keyword(scanner, "ENTRY");
  bool marked_root = has_words && scanner_take_keyword(scanner, "ROOT");
  Span name = scanner_name(scanner, module->header_line || module->computation_count ? "a computation"
                                                                                     : "'HloModule'");
  scanner->here.at += *scanner->here.at == ':';
  if (marked_root || scanner_peek(scanner) == '=') {
    if (module->header_line || module->computation_count)
      scanner_fail(scanner, place, "this instruction is outside any computation");
    parse_lone_instruction(parser, place);
    return;
  }
  if (marked_entry && module->has_entry)
    scanner_fail(scanner, place, "the module already has an ENTRY");
  const Shape *result = parse_signature(parser);
  scanner_expect(scanner, '{', "'{' to start the computation");
  builder_open(parser, name, place.line);
  parser->builder->marked_entry = marked_entry;
  parser->builder->result = result;
  if (parser->options.stream)
    pattern_start(parser);
  parser->phase = IN_COMPUTATION;
}

static void check_body(Parser *parser) {
  const Builder *builder = parser->builder;
  if (builder->instructions.count == 0)
    scanner_fail(&parser->scanner, parser->scanner.here, "the computation has no instructions");
  const Instruction *root = &builder->instructions.items[builder_root(builder)];
  if (builder->result && root->shape->kind != SHAPE_OMITTED &&
      !shape_compatible(builder->result, root->shape))
    fail("%s:%u:%u: the root is %.150s, but the computation's signature says %.150s", parser->scanner.name,
         root->line, root->column, root->shape->text.data, builder->result->text.data);
}

uint32_t parse_inline_computation(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  scanner_need_everything(scanner);
  builder_open(parser, (Span){}, scanner->here.line);
  for (scanner->here.at++; !scanner_take(scanner, '}');)
    parse_instruction(parser);
  check_body(parser);
  return builder_close(parser, (AttributeList){}, false);
}

static void take_shortcuts(Parser *parser) {
  const Builder *builder = parser->builder;
  if (builder->pattern && builder->repeated == builder->instructions.count)
    parse_repeated_instructions(parser);
  if (*parser->scanner.here.at != '}')
    parse_usual_instructions(parser);
}

// body: instruction+ '}' (',' key '=' value)*
static void parse_body(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  for (;; scanner_commit(scanner)) {
    if (scanner_peek(scanner) != '}' && parser->takes_shortcuts)
      take_shortcuts(parser);
    if (scanner_take(scanner, '}'))
      break;
    parse_instruction(parser);
  }
  check_body(parser);
  parse_loose_attributes(parser);
  builder_close(parser, keep_loose_attributes(parser), false);
  parser->phase = BETWEEN_COMPUTATIONS;
  vocabulary_end_computation(parser);
}

static void drop_unfinished_instruction(Parser *parser) {
  if (parser->builder)
    builder_drop_unfinished(parser->builder);
}

// module: [header] computation+
static void parse_steps(void *context) {
  Parser *parser = context;
  Scanner *scanner = &parser->scanner;
  if (_setjmp(scanner->restart))
    drop_unfinished_instruction(parser);
  for (;; scanner_commit(scanner)) {
    if (parser->phase == IN_HEADER) {
      parse_header(parser);
      parser->phase = BETWEEN_COMPUTATIONS;
    } else if (parser->phase == IN_COMPUTATION) {
      parse_body(parser);
    } else if (scanner_peek(scanner) != '\0' || parser->module->computation_count == 0) {
      parse_opening(parser);
    } else {
      return;
    }
  }
}

// Keeps the whole instructions of a text that stops too soon.
static void parse_partial(Parser *parser) {
  parser->message.count = 0;
  if (attempt(parse_steps, parser, &parser->message))
    return;
  drop_unfinished_instruction(parser);
  bool has_rest = parser->builder_depth == 1 && parser->builder->instructions.count;
  if (!parser->scanner.met_end || (!has_rest && parser->module->computation_count == 0))
    fail("%s", text_span(&parser->message).data);
  if (has_rest)
    builder_close(parser, (AttributeList){}, true);
}

void parse_module(Parser *parser, Source source, const ParseOptions *options, Module *module) {
  parser->module = module;
  parser->options = *options;
  parser->phase = IN_HEADER;
  parser->lone_instruction = false;
  parser->builder = nullptr;
  parser->builder_depth = parser->operand_depth = 0;
  vocabulary_start_module(parser);
  memo_table_clear(&parser->opcodes);
  name_table_clear(&parser->computation_names);
  parser->root_opcodes.count = 0;
  module->path = arena_copy_span(&module->arena, span_of(source_name(source))).data;
  module->name = SPAN("");

  scanner_close(&parser->scanner);
  scanner_open(&parser->scanner, source, options->partial);
  if (options->partial)
    parse_partial(parser);
  else
    parse_steps(parser);
  vocabulary_end_module(parser);
  module->last_line = parser->scanner.here.line;
  scanner_close(&parser->scanner);
}

Parser *parser_new() {
  Parser *parser = memory_zeroed(1, sizeof *parser);
  parser->takes_shortcuts = simd_has_wide_instructions();
  return parser;
}

void parser_free(Parser *parser) {
  if (!parser)
    return;
  scanner_close(&parser->scanner);
  VECTOR_FREE(parser->scanner.window);
  for (size_t i = 0; i < sizeof parser->builders / sizeof(Builder *); i++)
    builder_free(parser->builders[i]);
  name_table_free(&parser->computation_names);
  VECTOR_FREE(parser->root_opcodes);
  vocabulary_free(parser);
  arena_free(&parser->scratch);
  memo_table_free(&parser->opcodes);
  VECTOR_FREE(parser->loose_attributes);
  VECTOR_FREE(parser->callees);
  VECTOR_FREE(parser->text);
  VECTOR_FREE(parser->message);
  free(parser);
}
