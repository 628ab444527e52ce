// Instructions as XLA prints them, read at several times the grammar's speed.
//
// A dump says the same few things over and over. XLA's spacing suggests where a line's head and each of its
// attributes end, and that text is looked up among what the grammar has read. This folder decides nothing
// itself: a new piece goes to the production that is responsible for it, and any other doubt leaves the whole
// line to the grammar.
#include "parse/shortcuts/pieces.h"

constexpr int DEEPEST_INDENT = 64;

// The first few are found in one step, if they are only names.
HOT_INLINE const char *take_operands(Parser *parser, Builder *builder, const char *first) {
  const char *at = first;
  for (uint64_t ends = double_stride_bits(first, operand_ends); LIKELY(ends); ends &= ends - 1) {
    const char *end = first + __builtin_ctzll(ends);
    uint32_t index = name_table_find(&builder->name_table, hash_text(span_between(at + 1, end)));
    if (UNLIKELY(index == NO_INDEX))
      return nullptr;
    add_near_link(builder, index);
    if (*end == ')')
      return end + 1;
    at = end + 2;
    if (UNLIKELY(memcmp(end, ", ", 2) != 0))
      return nullptr;
    if (UNLIKELY(*at != '%'))
      break;
  }
  return take_any_operands(parser, at);
}

HOT_INLINE const char *take_clauses(Parser *parser, Builder *builder, const char *at) {
  for (uint64_t keys = 0; *at == ',';) {
    uint64_t key_bit = 0;
    const char *end = nullptr;
    if (starts_skipped_group(parser, at)) {
      key_bit = parser->skipped.key_bit;
      end = flat_group_end(at + parser->skipped.size);
    } else if (UNLIKELY(at[1] != ' ')) {
      return nullptr;
    } else {
      const char *guess = simd_find(at + 2, clause_ends);
      const Clause *clause = UNLIKELY(*guess == '%') ? nullptr : look_up(&parser->attributes, at + 2, guess);
      if (LIKELY(clause)) {
        key_bit = clause->key_bit;
        end = guess;
        add_attribute(builder, &clause->attribute);
      }
    }
    if (UNLIKELY(keys & key_bit))
      return nullptr;
    if (LIKELY(end)) {
      keys |= key_bit;
    } else {
      uint64_t more_keys = keys; // so that `keys` can stay in a register
      end = take_other_clause(parser, at + 2, &more_keys);
      if (!end)
        return nullptr;
      keys = more_keys;
    }
    at = end;
  }
  return at;
}

// Up to the next instruction or the closing brace. Anything else may go on with this instruction.
HOT_INLINE const char *take_line_break(const char *at, Place *next) {
  if (LIKELY(memcmp(at, "\n  %", 4) == 0)) {
    *next = (Place){at + 3, at + 1, next->line + 1};
    return next->at;
  }
  uint32_t line = next->line;
  for (; is_space(*at); at++)
    if (*at == '\n')
      *next = (Place){at, at + 1, next->line + 1};
  next->at = at;
  return (*at == '%' || *at >= 'A') && next->line != line && at - next->line_start < DEEPEST_INDENT ? at
                                                                                                    : nullptr;
}

HOT_INLINE void make_room_for_names(Builder *builder, size_t long_name_size) {
  VECTOR_RESERVE(builder->names, long_name_size + (size_t)LINES_AHEAD * (SHORT_TEXT + 1));
}

// Gives the count of instructions at which the room ends.
HOT_INLINE size_t make_room(Builder *builder) {
  make_room_for_names(builder, 0);
  VECTOR_RESERVE(builder->links, (size_t)LINES_AHEAD * NEAR_OPERANDS);
  VECTOR_RESERVE(builder->attributes, (size_t)LINES_AHEAD * LINE_ATTRIBUTES);
  VECTOR_RESERVE(builder->instructions, LINES_AHEAD);
  if (builder->can_be_pattern)
    VECTOR_RESIZE(builder->heads, builder->instructions.count + LINES_AHEAD);
  name_table_reserve(&builder->name_table);
  size_t end = builder->instructions.count + LINES_AHEAD, most = name_table_capacity(&builder->name_table);
  end = end < most ? end : most;
  return end < MAX_NAMES ? end : MAX_NAMES;
}

// `open` is a guess at the head's end.
HOT_INLINE const char *take_operation(Parser *parser, Builder *builder, const char *at, const char *open,
                                      Instruction *instruction) {
  const Head *head = LIKELY(open > at) ? look_up(&parser->heads, at, open) : nullptr;
  if (UNLIKELY(!head)) {
    head = find_head(parser, at, open);
    if (!head)
      return nullptr;
    open = at + head->size;
  }
  if (builder->can_be_pattern)
    builder->heads.items[builder->instructions.count] = head;
  instruction->shape = head->shape;
  instruction->opcode_id = head->opcode_id;
  // The text is asked first: it is there sooner than the head, and this branch is hard to predict.
  const char *inside = open + 1;
  if (*inside == '%')
    return LIKELY(!head->content) ? take_operands(parser, builder, inside) : nullptr;
  if (head->content)
    return take_content(parser, inside, head->content);
  return *inside == ')' ? inside + 1 : take_any_operands(parser, inside);
}

HOT_INLINE void store_name(Builder *builder, Span name) {
  if (UNLIKELY(name.size > SHORT_TEXT))
    make_room_for_names(builder, name.size);
  char *stored = builder->names.items + builder->names.count;
  builder->names.count += name.size + 1;
  simd_copy(stored, name.data, name.size);
  stored[name.size] = '\0';
}

// Commits the line too.
HOT_INLINE const char *take_instruction(Parser *parser, Builder *builder, const char *start) {
  bool is_root = false;
  Span name = take_own_name(start, &is_root);
  if (UNLIKELY(!name.data || (is_root && builder->root != NO_INDEX)))
    return nullptr;
  const char *open = head_end(name.data);
  uint64_t name_hash = hash_text(name);
  __builtin_prefetch(name_bucket(&builder->name_table, name_hash));

  Place *place = &parser->scanner.committed;
  Instruction *instruction = next_instruction(builder);
  instruction->control_count = 0;
  instruction->line = place->line;
  instruction->column = (uint16_t)(start - place->line_start + (is_root ? ROOT_SIZE : 0) + 1);
  instruction->implied = instruction->calls = false;
  instruction->name_offset = (uint32_t)builder->names.count;
  instruction->first_link = (uint32_t)builder->links.count;
  instruction->first_attribute = (uint32_t)builder->attributes.count;
  store_name(builder, name);

  const char *at = take_operation(parser, builder, span_end(name) + 3, open, instruction);
  instruction->operand_count = (uint32_t)builder->links.count - instruction->first_link;
  at = LIKELY(at) ? take_clauses(parser, builder, at) : nullptr;
  Place next = {at, place->line_start, place->line};
  at = LIKELY(at) ? take_line_break(at, &next) : nullptr;
  if (UNLIKELY(!at || !name_table_add(&builder->name_table, name_hash)))
    return nullptr;
  builder->settled_attributes = builder->attributes.count;
  instruction->attribute_count = (uint8_t)(builder->attributes.count - instruction->first_attribute);
  if (UNLIKELY(is_root))
    builder->root = (uint32_t)builder->instructions.count;
  builder->instructions.count++;
  *place = next;
  return at;
}

[[gnu::flatten]] void parse_usual_instructions(Parser *parser) {
  Builder *builder = parser->builder;
  const char *at = parser->scanner.here.at;
  // With many instructions on one line, a wrong guess for each could take quadratic time.
  if (at - parser->scanner.here.line_start >= DEEPEST_INDENT)
    return;
  scanner_commit(&parser->scanner);
  for (size_t room_end = 0; at && *at != '}'; at = take_instruction(parser, builder, at)) {
    if (LIKELY(builder->instructions.count < room_end))
      continue;
    room_end = make_room(builder);
    if (room_end == builder->instructions.count)
      break;
  }
  if (!at)
    builder_drop_unfinished(builder);
  parser->scanner.here = parser->scanner.committed;
}
