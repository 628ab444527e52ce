// Collecting a computation's instructions, and handing it to the module.
#include <stdio.h>

#include "base/failure.h"
#include "parse/builder.h"

constexpr int LARGE_BLOCK = 256 << 10;

Span parser_padded(Parser *parser, Span text) {
  parser->text.count = 0;
  text_append(&parser->text, text);
  VECTOR_RESERVE(parser->text, SIMD_PADDING);
  memset(parser->text.items + text.size, 0, SIMD_PADDING);
  return (Span){parser->text.items, text.size};
}

void parser_check_depth(Parser *parser, int depth) {
  if (depth > MAX_NESTING)
    scanner_fail(&parser->scanner, parser->scanner.here, "nested more deeply than the limit of %d",
                 MAX_NESTING);
}

void parser_check_attribute_count(Parser *parser, size_t count) {
  if (count > MAX_ATTRIBUTES)
    scanner_fail(&parser->scanner, parser->scanner.here, "past the limit of %d attributes", MAX_ATTRIBUTES);
}

void builder_open(Parser *parser, Span name, uint32_t line) {
  parser_check_depth(parser, parser->builder_depth);
  Builder **slot = &parser->builders[parser->builder_depth++];
  Builder *builder = parser->builder = *slot = *slot ? *slot : memory_zeroed(1, sizeof **slot);
  builder->name.count = builder->instructions.count = builder->names.count = builder->links.count = 0;
  builder->attributes.count = builder->settled_attributes = builder->pending_links.count = 0;
  builder->shorthands.count = builder->repeated = 0;
  builder->pattern = nullptr;
  builder->marked_entry = builder->has_async = builder->can_be_pattern = false;
  builder->implied = name.data == nullptr;
  builder->result = nullptr;
  builder->root = NO_INDEX;
  builder->line = line;
  builder->next_callee = 0;
  name_table_clear(&builder->name_table);
  VECTOR_RESERVE(builder->links, 1);
  VECTOR_RESERVE(builder->attributes, 1);
  if (builder->implied)
    return;
  text_append(&builder->name, name);
  builder->name_hash = hash_text(name);
  __builtin_prefetch(name_bucket(&parser->computation_names, builder->name_hash));
}

void builder_free(Builder *builder) {
  if (!builder)
    return;
  VECTOR_FREE(builder->name);
  VECTOR_FREE(builder->instructions);
  name_table_free(&builder->name_table);
  VECTOR_FREE(builder->names);
  VECTOR_FREE(builder->links);
  VECTOR_FREE(builder->attributes);
  VECTOR_FREE(builder->pending_links);
  VECTOR_FREE(builder->shorthands);
  VECTOR_FREE(builder->heads);
  VECTOR_FREE(builder->name_starts);
  free(builder);
}

void builder_refuse_name(Parser *parser, const Instruction *instruction, Span name) {
  fail("%s:%u:%u: the name '%.*s' is already taken in this computation", parser->scanner.name,
       instruction->line, instruction->column, SPAN_FORMAT(span_clip(name, 200)));
}

static void define_instruction_name(Parser *parser, const Instruction *instruction, Span name) {
  Builder *builder = parser->builder;
  if (builder->instructions.count == MAX_NAMES)
    fail("%s:%u:%u: past the limit of %d instructions in a computation", parser->scanner.name,
         instruction->line, instruction->column, MAX_NAMES);
  name_table_reserve(&builder->name_table);
  if (!name_table_add(&builder->name_table, hash_text(name)))
    builder_refuse_name(parser, instruction, name);
  text_append(&builder->names, name);
  VECTOR_PUSH(builder->names, '\0');
}

static void settle_attributes(Parser *parser, Instruction *instruction) {
  Builder *builder = parser->builder;
  size_t first = builder->settled_attributes, count = builder->attributes.count - first;
  if (count > MAX_ATTRIBUTES)
    fail("%s:%u:%u: past the limit of %d attributes", parser->scanner.name, instruction->line,
         instruction->column, MAX_ATTRIBUTES);
  instruction->first_attribute = (uint32_t)first;
  instruction->attribute_count = (uint8_t)count;
  for (size_t i = first; i < first + count; i++)
    instruction->calls |= builder->attributes.items[i]->calls;
  builder->settled_attributes = first + count;
}

// No name in a dump starts with `#`.
static Span made_up_name(Parser *parser, size_t number) {
  char name[24];
  return parser_padded(parser, (Span){name, (size_t)snprintf(name, sizeof name, "#%zu", number)});
}

uint32_t builder_add(Parser *parser, const Instruction *instruction, Span name) {
  Builder *builder = parser->builder;
  Instruction added = *instruction;
  builder->can_be_pattern = false;
  added.name_offset = (uint32_t)builder->names.count;
  added.first_link = (uint32_t)builder->links.count;
  settle_attributes(parser, &added);
  define_instruction_name(parser, &added, name);
  size_t links = (size_t)added.operand_count + added.control_count;
  builder->pending_links.count -= links;
  for (size_t i = 0; i < links; i++)
    VECTOR_PUSH(builder->links, builder->pending_links.items[builder->pending_links.count + i]);
  builder->has_async |= is_generic_async(added.opcode_id);
  VECTOR_PUSH(builder->instructions, added);
  return (uint32_t)builder->instructions.count - 1;
}

uint32_t builder_add_implied(Parser *parser, Instruction instruction, Span name) {
  instruction.implied = true;
  name = name.data ? name : made_up_name(parser, parser->builder->instructions.count);
  return builder_add(parser, &instruction, name);
}

uint32_t builder_add_aside(Parser *parser, Instruction instruction, const Attribute *attribute, Span name) {
  Builder *builder = parser->builder;
  AttributeVector *all = &builder->attributes;
  const Attribute *waiting[MAX_ATTRIBUTES];
  size_t count = all->count - builder->settled_attributes;
  parser_check_attribute_count(parser, count);
  all->count -= count;
  memcpy((void *)waiting, (const void *)(all->items + all->count), count * sizeof(Attribute *));
  builder_push_attribute(builder, attribute);
  uint32_t index = builder_add_implied(parser, instruction, name);
  for (size_t i = 0; i < count; i++)
    builder_push_attribute(builder, waiting[i]);
  return index;
}

uint32_t builder_add_parameter(Parser *parser, Instruction like, uint32_t number, Span name) {
  Span digits = made_up_name(parser, number);
  digits = (Span){digits.data + 1, digits.size - 1};
  Instruction parameter = {
      .shape = like.shape, .line = like.line, .column = like.column, .opcode_id = OP_PARAMETER};
  return builder_add_aside(parser, parameter, attribute_of_content(parser, parser->parameter_key, digits),
                           name);
}

void builder_drop_unfinished(Builder *builder) {
  const Instruction *last = builder->instructions.count ? &VECTOR_LAST(builder->instructions) : nullptr;
  builder->links.count = last ? (size_t)last->first_link + last->operand_count + last->control_count : 0;
  builder->attributes.count = builder->settled_attributes;
  builder->pending_links.count = 0;
}

Computation builder_view(const Builder *builder) {
  uint32_t count = (uint32_t)builder->instructions.count;
  return (Computation){
      .name = {builder->name.items, builder->name.count},
      .line = builder->line,
      .instruction_count = count,
      .root = builder_root(builder),
      .instructions = builder->instructions.items,
      .marked_entry = builder->marked_entry,
      .implied = builder->implied,
      .stated_result = builder->result,
      .pattern = NO_INDEX,
      .names = builder->names.items,
      .links = builder->links.items,
      .attribute_pool = builder->attributes.items,
  };
}

// Gives the module a vector's items: a large block as it is, a small one as a copy.
static void *keep_block(Module *module, void *items, size_t size, size_t *capacity) {
  if (size < LARGE_BLOCK)
    return arena_copy(&module->arena, items, size);
  VECTOR_PUSH(module->large_blocks, items);
  *capacity = 0;
  return items;
}

#define KEEP_VECTOR(module, vector, kept)                                                                    \
  ((kept) = keep_block(module, (void *)(vector).items, (vector).count * VECTOR_ITEM_SIZE(vector),            \
                       &(vector).capacity),                                                                  \
   (vector).items = (vector).capacity ? (vector).items : nullptr, (vector).count = 0)

static void keep(Module *module, Builder *builder, Computation computation) {
  computation.name = arena_copy_span(&module->arena, computation.name);
  KEEP_VECTOR(module, builder->instructions, computation.instructions);
  KEEP_VECTOR(module, builder->names, computation.names);
  KEEP_VECTOR(module, builder->links, computation.links);
  KEEP_VECTOR(module, builder->attributes, computation.attribute_pool);
  VECTOR_PUSH(module->computations, computation);
}

static void define_name(Parser *parser, Builder *builder) {
  size_t index = parser->module->computation_count;
  if (builder->implied) {
    Span name = made_up_name(parser, index);
    text_append(&builder->name, name);
    builder->name_hash = hash_text(name);
  }
  const char *name = text_span(&builder->name).data;
  if (index == MAX_NAMES)
    fail("%s:%u:1: past the limit of %d computations", parser->scanner.name, builder->line, MAX_NAMES);
  note_computation_name(parser, builder->name_hash);
  name_table_reserve(&parser->computation_names);
  if (!name_table_add(&parser->computation_names, builder->name_hash))
    fail("%s:%u:1: there already is a computation '%.200s'", parser->scanner.name, builder->line, name);
}

static size_t count_elided(const Computation *computation) {
  size_t count = 0;
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    AttributeList attributes = instruction_attributes(computation, &computation->instructions[i]);
    for (uint32_t k = 0; k < attributes.count; k++)
      count += attributes.items[k]->elided;
  }
  return count;
}

uint32_t builder_close(Parser *parser, AttributeList attributes, bool cut) {
  Module *module = parser->module;
  Builder *builder = parser->builder;
  if (builder->has_async)
    async_settle(parser);
  define_name(parser, builder);
  Computation computation = builder_view(builder);
  computation.index = (uint32_t)module->computation_count++;
  computation.attributes = attributes;
  computation.cut = cut;
  VECTOR_PUSH(parser->root_opcodes, instruction_opcode(&computation.instructions[computation.root]));
  module->instruction_count += computation.instruction_count;
  module->elided_count += parser->knows_elided ? count_elided(&computation) : 0;
  module->entry = computation.marked_entry || !module->has_entry ? computation.index : module->entry;
  module->has_entry |= computation.marked_entry;
  module->attribute_count = parser->attribute_count;
  if (parser->options.stream) {
    pattern_settle(parser, &computation);
    parser->options.stream(parser->options.context, &computation);
  } else {
    keep(module, builder, computation);
  }
  parser->builder = --parser->builder_depth ? parser->builders[parser->builder_depth - 1] : nullptr;
  return computation.index;
}
