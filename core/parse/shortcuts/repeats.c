// Lines that repeat a pattern's. Each piece is compared with the text that is expected, so none is looked up.
// From the first line that differs, the other shortcuts take over.
#include "parse/shortcuts/pieces.h"

// Room for names is made this much at a time. A longer one ends a repeat.
constexpr int ROOM_FOR_NAMES = 4 << 10;

// Copies of what the loop needs, which no store in it can change.
typedef struct {
  Parser *parser;
  const PatternLine *lines;
  const Attribute *const *expected;
  const Attribute **attributes;
  char *names;
  uint32_t *name_starts;
  uint64_t *name_hashes;
  size_t names_end;
} Repeat;

// How far the text has agreed with the pattern.
typedef struct {
  const char *at;
  const uint32_t *link;
  size_t attribute;
} Progress;

HOT_INLINE bool take_text(Progress *progress, const char *text, size_t size) {
  if (UNLIKELY(!simd_equal_prefix(progress->at, text, size)))
    return false;
  progress->at += size;
  return true;
}

HOT_INLINE bool take_comma(Progress *progress) {
  progress->at += 2;
  return LIKELY(memcmp(progress->at - 2, ", ", 2) == 0);
}

// Past the comment, shape and `%` that an operand may have.
HOT_INLINE const char *name_start(const Repeat *repeat, const char *at, uint32_t operand) {
  at = UNLIKELY(*at == '/') ? index_comment_end(at) : at;
  const Shape *shape = repeat->lines[operand].head->shape;
  if (simd_equal_prefix(at, shape->text.data, shape->text.size) && at[shape->text.size] == ' ') {
    at += shape->text.size + 1;
  } else if (UNLIKELY(*at == '(')) {
    const char *blank = shape_end(at);
    at = blank && shape_spelt(repeat->parser, span_between(at, blank)) == shape ? blank + 1 : at;
  }
  return at + (*at == '%');
}

HOT_INLINE bool repeat_operands(const Repeat *repeat, Progress *progress, size_t index) {
  const uint32_t *starts = repeat->name_starts, *end = progress->link + repeat->lines[index].operand_count;
  do {
    uint32_t operand = *progress->link++;
    progress->at =
        LIKELY(*progress->at == '%') ? progress->at + 1 : name_start(repeat, progress->at, operand);
    if (!take_text(progress, repeat->names + starts[operand], starts[operand + 1] - starts[operand] - 1))
      return false;
    if (progress->link == end)
      return true;
  } while (take_comma(progress));
  return false;
}

HOT_INLINE bool repeat_attribute(const Repeat *repeat, Progress *progress) {
  const Attribute *expected = repeat->expected[progress->attribute];
  const Attribute **taken = &repeat->attributes[progress->attribute++];
  if (LIKELY(!expected->calls)) {
    const Clause *clause = (const Clause *)expected;
    *taken = expected;
    return take_text(progress, clause->text, clause->size);
  }
  const Key *key = (const Key *)expected;
  if (!take_text(progress, key->name.data, key->name.size) || *progress->at != '=')
    return false;
  progress->at = take_callees(repeat->parser, progress->at + 1, key, taken);
  return progress->at;
}

// Up to `end`, or else to a skipped group.
HOT_INLINE bool repeat_attributes(const Repeat *repeat, Progress *progress, size_t end) {
  while (progress->attribute < end && !starts_skipped_group(repeat->parser, progress->at))
    if (UNLIKELY(!take_comma(progress) || !repeat_attribute(repeat, progress)))
      return false;
  return true;
}

// All that follows `name = `.
HOT_INLINE bool repeat_instruction(const Repeat *repeat, Progress *progress, size_t index) {
  const PatternLine *line = &repeat->lines[index];
  size_t end = progress->attribute + line->attribute_count;
  if (!take_text(progress, line->head->text, line->head->size) || UNLIKELY(*progress->at++ != '('))
    return false;
  bool has_inside = line->operand_count ? repeat_operands(repeat, progress, index)
                                        : !line->head->content || repeat_attribute(repeat, progress);
  if (UNLIKELY(!has_inside || *progress->at++ != ')' || !repeat_attributes(repeat, progress, end)))
    return false;
  if (!starts_skipped_group(repeat->parser, progress->at))
    return true;
  progress->at = flat_group_end(progress->at + repeat->parser->skipped.size);
  return LIKELY(progress->at) && repeat_attributes(repeat, progress, end) && progress->attribute == end;
}

HOT_INLINE bool keep_name(const Repeat *repeat, Span name, size_t index) {
  size_t start = repeat->name_starts[index];
  if (UNLIKELY(start + name.size > repeat->names_end))
    return false;
  repeat->name_hashes[index] = hash_text(name);
  simd_copy(repeat->names + start, name.data, name.size);
  repeat->names[start + name.size] = '\0';
  repeat->name_starts[index + 1] = (uint32_t)(start + name.size + 1);
  return true;
}

// The start of the next instruction or the closing brace, where XLA puts them; else null.
HOT_INLINE const char *next_line(const char *at) {
  if (LIKELY(memcmp(at, "\n  %", 4) == 0) || (memcmp(at, "\n  ", 3) == 0 && is_name_start(at[3])))
    return at + 1 + INDENT;
  return memcmp(at, "\n}", 2) == 0 ? at + 1 : nullptr;
}

// Makes room for the rest of the pattern.
HOT_INLINE Repeat start_repeat(Parser *parser) {
  Builder *builder = parser->builder;
  const Pattern *pattern = builder->pattern;
  size_t left = pattern->line_count - builder->repeated;
  VECTOR_RESERVE(builder->instructions, left);
  VECTOR_RESERVE(builder->name_table.hashes, left);
  VECTOR_RESERVE(builder->links, pattern->link_count - builder->links.count);
  VECTOR_RESERVE(builder->attributes, pattern->attribute_count - builder->attributes.count);
  VECTOR_RESIZE(builder->heads, pattern->line_count);
  VECTOR_RESIZE(builder->name_starts, (size_t)pattern->line_count + 1);
  builder->name_starts.items[0] = 0;
  builder->names.count = builder->name_starts.items[builder->repeated];
  VECTOR_RESERVE(builder->names, ROOM_FOR_NAMES + SHORT_TEXT + 1);
  return (Repeat){parser,
                  pattern->lines,
                  pattern->attributes,
                  builder->attributes.items,
                  builder->names.items,
                  builder->name_starts.items,
                  builder->name_table.hashes.items,
                  builder->names.capacity - SHORT_TEXT - 1};
}

// Gives whether it took any.
[[gnu::flatten]] static bool repeat_lines(Parser *parser) {
  const Builder *builder = parser->builder;
  Scanner *scanner = &parser->scanner;
  const char *start = scanner->here.at;
  if (start != scanner->here.line_start + INDENT)
    return false;
  const Repeat repeat = start_repeat(parser);
  Progress progress = {start, builder->pattern->links + builder->links.count, builder->attributes.count};
  size_t index = builder->repeated;
  for (size_t count = builder->pattern->line_count, root = builder->pattern->root; index < count; index++) {
    bool is_root = false;
    Span name = take_own_name(start, &is_root);
    if (UNLIKELY(!name.data || is_root != (index == root) || !keep_name(&repeat, name, index)))
      break;
    progress.at = span_end(name) + strlen(" = ");
    const char *next =
        LIKELY(repeat_instruction(&repeat, &progress, index)) ? next_line(progress.at) : nullptr;
    if (UNLIKELY(!next))
      break;
    start = next;
  }
  if (index == builder->repeated)
    return false;
  Place place = {start, *start == '}' ? start : start - INDENT,
                 scanner->here.line + (uint32_t)(index - builder->repeated)};
  add_repeated_instructions(parser, index);
  scanner->committed = scanner->here = place;
  return true;
}

void parse_repeated_instructions(Parser *parser) {
  const Text *names = &parser->builder->names;
  bool ran_out_of_room = true;
  while (ran_out_of_room)
    ran_out_of_room = repeat_lines(parser) && names->capacity - names->count < ROOM_FOR_NAMES;
}
