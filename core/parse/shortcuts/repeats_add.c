// Lines that were found to repeat a pattern's become instructions all at once, in loops too simple to stall.
#include "parse/shortcuts/pieces.h"

constexpr int NAMES_AHEAD = 16;

static void copy_instructions(Builder *builder, size_t count, uint32_t line_number) {
  const Pattern *pattern = builder->pattern;
  Instruction *instructions = builder->instructions.items;
  const Head **heads = builder->heads.items;
  const uint32_t *name_starts = builder->name_starts.items;
  size_t first = builder->instructions.count, first_link = builder->links.count;
  uint32_t link = (uint32_t)first_link, attribute = (uint32_t)builder->attributes.count;
  for (size_t i = first; i < count; i++) {
    PatternLine line = pattern->lines[i];
    heads[i] = line.head;
    instructions[i] = (Instruction){.shape = line.head->shape,
                                    .operand_count = line.operand_count,
                                    .line = line_number++,
                                    .column = INDENT + 1,
                                    .attribute_count = line.attribute_count,
                                    .calls = line.calls,
                                    .opcode_id = line.head->opcode_id,
                                    .name_offset = name_starts[i],
                                    .first_link = link,
                                    .first_attribute = attribute};
    link += line.operand_count;
    attribute += line.attribute_count;
  }
  if (pattern->root >= first && pattern->root < count) {
    builder->root = pattern->root;
    instructions[pattern->root].column += ROOT_SIZE;
  }
  memcpy(builder->links.items + first_link, pattern->links + first_link, (link - first_link) * sizeof link);
  builder->links.count = link;
  builder->settled_attributes = builder->attributes.count = attribute;
  builder->names.count = name_starts[count];
  builder->repeated = builder->instructions.count = count;
}

static void define_names(Parser *parser, size_t count) {
  Builder *builder = parser->builder;
  NameTable *table = &builder->name_table;
  while (name_table_capacity(table) < count)
    name_table_grow(table);
  for (size_t i = table->hashes.count; i < count; i++) {
    if (i + NAMES_AHEAD < count)
      __builtin_prefetch(name_bucket(table, table->hashes.items[i + NAMES_AHEAD]));
    if (UNLIKELY(!name_table_add(table, table->hashes.items[i])))
      builder_refuse_name(parser, &builder->instructions.items[i],
                          span_of(builder->names.items + builder->name_starts.items[i]));
  }
}

void add_repeated_instructions(Parser *parser, size_t count) {
  copy_instructions(parser->builder, count, parser->scanner.here.line);
  define_names(parser, count);
}
