// Instructions as XLA prints them, read at several times the grammar's speed.
//
// A dump says the same few things over and over. XLA's spacing suggests where a line's head and each of its
// attributes end, and that text is looked up among what the grammar has read. This file decides nothing
// itself: a new piece goes to the production that is responsible for it, and any other doubt leaves the whole
// line to the grammar.
#include "parse/builder.h"
#include "parse/landmarks.h"

#define OUT_OF_LINE __attribute__((noinline)) static

// Room is made for some lines at a time: for all their attributes, a short name, and the operands that one
// step finds.
enum { LINES_AHEAD = 32, NEAR_OPERANDS = DOUBLE_STRIDE / 4 + 1, LINE_ATTRIBUTES = KEY_BITS + 2 };
enum { DEEPEST_INDENT = 64, NEAR_CALLEES = 8 };

// A line is written after the builder's last items, where room has been made. What a line that is given up
// leaves of its name and links does no harm there.
HOT_INLINE Instruction *next_instruction(Builder *builder) {
  return &builder->instructions.items[builder->instructions.count];
}

HOT_INLINE void add_near_link(Builder *builder, uint32_t index) {
  builder->links.items[builder->links.count++] = index;
}

HOT_INLINE void add_link(Builder *builder, uint32_t index) {
  VECTOR_RESERVE(builder->links, 1 + (size_t)LINES_AHEAD * NEAR_OPERANDS);
  add_near_link(builder, index);
}

HOT_INLINE void add_attribute(Builder *builder, const Attribute *attribute) {
  builder->attributes.items[builder->attributes.count++] = attribute;
}

HOT_INLINE void *look_up(const MemoTable *table, const char *start, const char *end) {
  Span text = span_between(start, end);
  return memo_table_find(table, hash_text(text), text);
}

// Puts the scanner at a piece of the line, for one of the grammar's productions.
static void point_at(Parser *parser, const char *at) {
  parser->scanner.here = parser->scanner.committed;
  parser->scanner.here.at = at;
}

// Where that production stopped; NULL if on another line.
static const char *place_reached(const Parser *parser) {
  return parser->scanner.here.line == parser->scanner.committed.line ? parser->scanner.here.at : NULL;
}

// NULL unless the grammar has read this opcode.
static const Head *learn_head(Parser *parser, const char *at, const char *blank, const char *open) {
  const SpelledOpcode *opcode = look_up(&parser->opcodes, blank + 1, open);
  if (!opcode || is_generic_async(opcode->id))
    return NULL;
  const Shape *shape = shape_spelt(parser, span_between(at, blank));
  if (!shape)
    return NULL;
  Span text = span_between(at, open);
  Head *head = arena_take(parser->pool, sizeof *head + text.size);
  head->shape = shape;
  head->content = opcode->id == OP_CONSTANT    ? parser->literal_key
                  : opcode->id == OP_PARAMETER ? parser->parameter_key
                                               : NULL;
  head->size = (uint32_t)text.size;
  head->opcode_id = opcode->id;
  memo_table_add(&parser->heads, hash_text(text), (Span){memcpy(head->text, at, text.size), text.size}, head);
  return head;
}

// For a head that is new, or whose end was guessed wrong.
OUT_OF_LINE const Head *find_head(Parser *parser, const char *at, const char *guess) {
  const char *blank = shape_end(at), *open = blank ? simd_find(blank + 1, separators) : "";
  if (*open != '(')
    return NULL;
  const Head *head = open == guess ? NULL : look_up(&parser->heads, at, open);
  return head ? head : learn_head(parser, at, blank, open);
}

// Each function below starts at `at` and gives the place after its piece, or NULL to give up the line.

HOT_INLINE const char *take_name(const NameTable *names, const char *at, uint32_t *index) {
  const char *end = simd_find(at, separators);
  *index = name_table_find(names, hash_text(span_between(at, end)));
  return LIKELY(*index != NO_INDEX) ? end : NULL;
}

// Older releases print each operand's shape before it.
HOT_INLINE const char *take_shaped_operand(Parser *parser, const char *at, uint32_t *index) {
  const Builder *builder = parser->builder;
  const char *blank = shape_end(at);
  if (UNLIKELY(!blank))
    return NULL;
  const char *end = LIKELY(blank[1] == '%') ? take_name(&builder->name_table, blank + 2, index)
                                            : take_name(&builder->name_table, blank + 1, index);
  if (UNLIKELY(!end))
    return NULL;
  const Shape *shape = builder->instructions.items[*index].shape;
  bool is_its_text =
      at + shape->text.size == blank && simd_equal_prefix(at, shape->text.data, shape->text.size);
  return LIKELY(is_its_text) || shape_spelt(parser, span_between(at, blank)) == shape ? end : NULL;
}

HOT_INLINE const char *take_operand(Parser *parser, const NameTable *names, const char *at, uint32_t *index) {
  at = UNLIKELY(*at == '/') ? index_comment_end(at) : at;
  if (*at == '%')
    return take_name(names, at + 1, index);
  return is_shape_start(at) ? take_shaped_operand(parser, at, index) : take_name(names, at, index);
}

OUT_OF_LINE const char *take_any_operands(Parser *parser, const char *at) {
  Builder *builder = parser->builder;
  for (;; at += 2) {
    uint32_t index = 0;
    at = take_operand(parser, &builder->name_table, at, &index);
    if (UNLIKELY(!at))
      return NULL;
    add_link(builder, index);
    if (*at == ')')
      return at + 1;
    if (UNLIKELY(memcmp(at, ", ", 2) != 0))
      return NULL;
  }
}

// The first few are found in one step, if they are only names.
HOT_INLINE const char *take_operands(Parser *parser, Builder *builder, const char *first) {
  const char *at = first;
  for (uint64_t ends = double_stride_bits(first, operand_ends); LIKELY(ends); ends &= ends - 1) {
    const char *end = first + __builtin_ctzll(ends);
    uint32_t index = name_table_find(&builder->name_table, hash_text(span_between(at + 1, end)));
    if (UNLIKELY(index == NO_INDEX))
      return NULL;
    add_near_link(builder, index);
    if (*end == ')')
      return end + 1;
    at = end + 2;
    if (UNLIKELY(memcmp(end + 1, " %", 2) != 0))
      return end[1] == ' ' ? take_any_operands(parser, at) : NULL;
  }
  return take_any_operands(parser, at);
}

static const char *take_controls(Builder *builder, const char *at) {
  Instruction *instruction = next_instruction(builder);
  for (const char *before = "{%"; span_starts_with((Span){at, SIMD_STRIDE}, before); before = ", %") {
    at += strlen(before);
    Span name = span_between(at, simd_name_end(at));
    uint32_t index = name_table_find(&builder->name_table, hash_text(name));
    if (index == NO_INDEX)
      return NULL;
    add_link(builder, index);
    instruction->control_count++;
    at = span_end(name);
    if (*at == '}')
      return at + 1;
  }
  return NULL;
}

// NULL unless the digits are as XLA writes a parameter's number.
HOT_INLINE const Attribute *parameter_number(Parser *parser, Span digits) {
  enum { MOST_DIGITS = 5 };
  size_t number = 0;
  if (digits.size == 0 || digits.size > MOST_DIGITS || (*digits.data == '0' && digits.size > 1))
    return NULL;
  for (size_t i = 0; i < digits.size; i++) {
    if (!is_digit(digits.data[i]))
      return NULL;
    number = number * 10 + (size_t)(digits.data[i] - '0');
  }
  AttributeVector *known = &parser->parameter_numbers;
  while (known->count <= number)
    VECTOR_PUSH(*known, NULL);
  if (!known->items[number])
    known->items[number] = attribute_new(parser, parser->pool, parser->parameter_key, digits);
  return known->items[number];
}

// A constant's value, or a parameter's number.
OUT_OF_LINE const char *take_content(Parser *parser, const char *at, const Key *key) {
  const char *end = simd_find(at, separators);
  Span content = span_between(at, end);
  const Attribute *attribute =
      *end != ')' ? NULL
      : key == parser->parameter_key
          ? parameter_number(parser, content)
          : memo_table_find(&parser->attributes, content_hash(key, content), content);
  if (!attribute) {
    point_at(parser, at - 1);
    attribute = parse_content(parser, key);
    end = place_reached(parser);
  } else {
    end++;
  }
  add_attribute(parser->builder, attribute);
  return attribute->elided ? NULL : end;
}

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

// One that is not known by its text alone. `at` is at the key.
OUT_OF_LINE const char *take_other_clause(Parser *parser, const char *at, uint64_t *key_bit) {
  const char *equals = simd_name_end(at), *value = equals + 1;
  const Key *key = *equals == '=' ? look_up(&parser->keys, at, equals) : NULL;
  if (!key || *key_bit & key->bit)
    return NULL;
  *key_bit = key->bit;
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

HOT_INLINE const char *take_clauses(Parser *parser, Builder *builder, const char *at) {
  for (uint64_t keys = 0; *at == ',';) {
    uint64_t key_bit = 0;
    const char *end = NULL;
    if (!(simd_differences(at, parser->skipped.text) & parser->skipped.bytes)) {
      key_bit = parser->skipped.key_bit;
      end = flat_group_end(at + parser->skipped.size);
    } else if (UNLIKELY(at[1] != ' ')) {
      return NULL;
    } else {
      const char *guess = simd_find(at + 2, clause_ends);
      const Clause *clause = UNLIKELY(*guess == '%') ? NULL : look_up(&parser->attributes, at + 2, guess);
      if (LIKELY(clause && !clause->attribute.elided)) {
        key_bit = clause->key_bit;
        end = guess;
        add_attribute(builder, &clause->attribute);
      }
    }
    if (UNLIKELY(!end)) {
      uint64_t found = keys;
      end = take_other_clause(parser, at + 2, &found);
      key_bit = found;
      if (!end)
        return NULL;
    }
    if (UNLIKELY(keys & key_bit))
      return NULL;
    keys |= key_bit;
    at = end;
  }
  return at;
}

// Up to the next instruction or the closing brace. Anything else may go on with this instruction.
HOT_INLINE const char *take_line_break(const char *at, const char **line_start) {
  *line_start = at + 1;
  if (LIKELY(memcmp(at, "\n  %", 4) == 0))
    return at + 3;
  at += *at == '\r';
  if (*at++ != '\n')
    return NULL;
  for (*line_start = at; *at == ' ' || *at == '\t';)
    at++;
  return (*at == '%' || *at >= 'A') && at - *line_start < DEEPEST_INDENT ? at : NULL;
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
  name_table_reserve(&builder->name_table);
  size_t end = builder->instructions.count + LINES_AHEAD, most = name_table_capacity(&builder->name_table);
  end = end < most ? end : most;
  return end < MAX_NAMES ? end : MAX_NAMES;
}

// `open` is a guess at the head's end.
HOT_INLINE const char *take_operation(Parser *parser, Builder *builder, const char *at, const char *open,
                                      Instruction *instruction) {
  const Head *head = LIKELY(open > at) ? look_up(&parser->heads, at, open) : NULL;
  if (UNLIKELY(!head)) {
    head = find_head(parser, at, open);
    if (!head)
      return NULL;
    open = at + head->size;
  }
  instruction->shape = head->shape;
  instruction->opcode_id = head->opcode_id;
  // The text is asked first: it is there sooner than the head, and this branch is hard to predict.
  const char *inside = open + 1;
  if (*inside == '%')
    return LIKELY(!head->content) ? take_operands(parser, builder, inside) : NULL;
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
  const char *at = start + 1;
  if (UNLIKELY(*start != '%')) {
    is_root = memcmp(start, "ROOT ", 5) == 0;
    start += is_root ? 5 : 0;
    at = start + (*start == '%');
    if (is_root && builder->root != NO_INDEX)
      return NULL;
  }
  const char *open = head_end(at);
  Span name = span_between(at, simd_name_end(at));
  if (UNLIKELY(!is_name_start(*at)) || UNLIKELY(memcmp(span_end(name), " =", 2) != 0) ||
      UNLIKELY(span_end(name)[2] != ' '))
    return NULL;
  uint64_t name_hash = hash_text(name);
  __builtin_prefetch(name_bucket(&builder->name_table, name_hash));

  Place *place = &parser->scanner.committed;
  Instruction *instruction = next_instruction(builder);
  instruction->control_count = 0;
  instruction->line = place->line;
  instruction->column = (uint16_t)(start - place->line_start + 1);
  instruction->implied = instruction->calls = false;
  instruction->name_offset = (uint32_t)builder->names.count;
  instruction->first_link = (uint32_t)builder->links.count;
  instruction->first_attribute = (uint32_t)builder->attributes.count;
  store_name(builder, name);

  const char *line_start = NULL;
  at = take_operation(parser, builder, span_end(name) + 3, open, instruction);
  instruction->operand_count = (uint32_t)builder->links.count - instruction->first_link;
  at = LIKELY(at) ? take_clauses(parser, builder, at) : NULL;
  at = LIKELY(at) ? take_line_break(at, &line_start) : NULL;
  if (UNLIKELY(!at || !name_table_add(&builder->name_table, name_hash)))
    return NULL;
  builder->settled_attributes = builder->attributes.count;
  instruction->attribute_count = (uint8_t)(builder->attributes.count - instruction->first_attribute);
  if (UNLIKELY(is_root))
    builder->root = (uint32_t)builder->instructions.count;
  builder->instructions.count++;
  *place = (Place){at, line_start, place->line + 1};
  return at;
}

__attribute__((flatten)) void parse_usual_instructions(Parser *parser) {
  Builder *builder = parser->builder;
  const char *at = parser->scanner.here.at;
  // With many instructions on one line, a wrong guess for each could take quadratic time.
  if (at - parser->scanner.here.line_start >= DEEPEST_INDENT)
    return;
  scanner_commit(&parser->scanner);
  for (size_t room_end = 0; at && *at != '}'; at = take_instruction(parser, builder, at))
    if (UNLIKELY(builder->instructions.count >= room_end) &&
        (room_end = make_room(builder)) == builder->instructions.count)
      break;
  builder->attributes.count = builder->settled_attributes;
  parser->scanner.here = parser->scanner.committed;
}
