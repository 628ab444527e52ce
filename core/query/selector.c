#include "query/selector.h"

#include "query/glob.h"
#include "query/trail.h"

constexpr int FEW_OPERANDS = 16;

void search_free(Search *search) {
  digest_map_free(&search->answers);
}

static Digest question(const void *test, const void *subject) {
  const void *both[] = {test, subject};
  return digest_bytes((const void *)both, sizeof both);
}

static bool remember(Search *search, Digest key, bool answer) {
  *digest_map_slot(&search->answers, key) = answer;
  return answer;
}

// The answer that was last kept here is this question's if `is_about` says so.
static Answer *recent_answer(Search *search, const void *test, const void *subject) {
  uint64_t mixed = ((uintptr_t)test * 31 + (uintptr_t)subject) * UINT64_C(0x9E3779B97F4A7C15);
  return &search->recent[(mixed >> 40) % RECENT_ANSWERS];
}

static bool is_about(const Answer *answer, const void *test, const void *subject) {
  return answer->test == test && answer->subject == subject;
}

static bool any_glob(const Globs *globs, Span text) {
  for (uint32_t i = 0; i < globs->count; i++)
    if (glob_matches(globs->items[i], text))
      return true;
  return false;
}

bool array_matches(Span pattern, Span text_with_layout) {
  const char *layout = memchr(text_with_layout.data, '{', text_with_layout.size);
  bool without_layout = layout && !memchr(pattern.data, '{', pattern.size);
  return glob_matches(pattern,
                      without_layout ? span_between(text_with_layout.data, layout) : text_with_layout);
}

static bool has_dtype(const Globs *dtypes, const Shape *array) {
  for (uint32_t i = 0; i < dtypes->count; i++)
    if (span_equal(dtypes->items[i], array->type_name))
      return true;
  return false;
}

static bool has_shape(const Globs *patterns, const Shape *array) {
  for (uint32_t i = 0; i < patterns->count; i++)
    if (array_matches(patterns->items[i], array->text))
      return true;
  return false;
}

static bool any_array(Search *search, const Globs *globs, const Shape *shape,
                      bool (*test)(const Globs *, const Shape *)) {
  if (shape->kind == SHAPE_ARRAY)
    return test(globs, shape);
  Digest key = question(globs, shape);
  uint32_t known = digest_map_get(&search->answers, key);
  if (known != NO_INDEX)
    return known;
  bool found = false;
  for (uint32_t i = 0; !found && i < shape->element_count; i++)
    found = any_array(search, globs, shape->elements[i], test);
  return remember(search, key, found);
}

static const Shape *needed_shape(Search *search, Site site, const Shape *part) {
  if (part->kind == SHAPE_OMITTED)
    search->shapeless = site;
  return part;
}

static bool size_matches(Search *search, const Selector *selector, const Shape *shape) {
  Size size = size_of(&search->index->sizes, shape);
  return size.bytes >= selector->min_bytes && size.bytes <= selector->max_bytes &&
         size.elements >= selector->min_elements && size.elements <= selector->max_elements;
}

static bool shape_matches(Search *search, const Selector *selector, Site site, const Shape *part) {
  if (!selector->dtype.count && !selector->tests_size && !selector->shape.count)
    return true;
  Answer *recent = recent_answer(search, selector, needed_shape(search, site, part));
  if (!is_about(recent, selector, part))
    *recent = (Answer){selector, part,
                       (!selector->dtype.count || any_array(search, &selector->dtype, part, has_dtype)) &&
                           (!selector->tests_size || size_matches(search, selector, part)) &&
                           (!selector->shape.count || any_array(search, &selector->shape, part, has_shape))};
  return recent->answer;
}

static bool operand_dtype_matches(Search *search, const Globs *dtypes, Site site) {
  for (uint32_t i = 0; i < site.instruction->operand_count; i++) {
    Site operand = site_operand(site, i);
    if (any_array(search, dtypes, needed_shape(search, operand, operation_result(operand.instruction)),
                  has_dtype))
      return true;
  }
  return false;
}

static bool meets(Demand demand, bool fact) {
  return demand == EITHER || (demand == MUST_BE) == fact;
}

static bool position_matches(Index *index, const Selector *selector, Site site) {
  const ComputationUse *use = &index->uses[site.computation->index];
  // The parameters of a fusion are not those of the entry.
  bool in_entry =
      use->in_entry && (site.computation->index == index->module->entry || site_opcode(site) != OP_PARAMETER);
  return (selector->in_loop == EITHER ||
          (selector->in_loop == MUST_BE ? use->in_loop : use->outside_loops)) &&
         meets(selector->in_fusion, use->in_fusion) && meets(selector->in_entry, in_entry) &&
         (selector->async == EITHER || meets(selector->async, index_is_async(index, site)));
}

static bool source_matches(Search *search, const Globs *globs, Site site) {
  Digest key = question(globs, index_place(search->index, site));
  uint32_t known = digest_map_get(&search->answers, key);
  return known != NO_INDEX ? known
                           : remember(search, key, any_glob(globs, index_source(search->index, site)));
}

static bool place_matches(Search *search, const Selector *selector, Site site) {
  if (!selector->op_name.count && !selector->source.count)
    return true;
  const SourcePlace *place = index_place(search->index, site);
  Answer *recent = recent_answer(search, selector, place);
  if (!is_about(recent, selector, place))
    *recent = (Answer){selector, place,
                       (!selector->op_name.count || any_glob(&selector->op_name, place->op_name)) &&
                           (!selector->source.count || source_matches(search, &selector->source, site))};
  return recent->answer;
}

static bool names_match(Search *search, const Selector *selector, Site site) {
  return (!selector->target.count ||
          (site_opcode(site) == OP_CUSTOM_CALL && any_glob(&selector->target, operation_target(site)))) &&
         (!selector->name.count || any_glob(&selector->name, span_of(site_name(site)))) &&
         place_matches(search, selector, site);
}

static bool value_matches(const Globs *values, const Field *field) {
  if (!field || (field->kind != FIELD_GROUP && field->kind != FIELD_LIST))
    return field && any_glob(values, field->text);
  Text printed = {};
  field_print(&printed, field);
  bool matches = any_glob(values, text_span(&printed));
  VECTOR_FREE(printed);
  return matches;
}

static bool field_matches(Search *search, const FieldTest *test, Site site) {
  const Attribute *attribute =
      path_attribute(instruction_attributes(site.computation, site.instruction), test->path);
  if (!attribute)
    return false;
  Digest key = question(test, attribute);
  uint32_t known = digest_map_get(&search->answers, key);
  if (known != NO_INDEX)
    return known;
  return remember(search, key,
                  value_matches(&test->values, index_field(search->index, attribute, test->path)));
}

static bool part_matches(Search *search, const Selector *selector, Site site, const Shape *part);
static bool trail_matches(Search *search, const Selector *selector, Trail *trail);

// A function with several callers has the arguments of any of them.
static bool some_caller_matches(Search *search, const Selector *selector, Trail *trail) {
  Callers callers = index_callers(search->index, trail->site.computation);
  bool found = false;
  trail->lost = ++search->forks > TRAIL_DEPTH;
  for (uint32_t i = 0; i < callers.count && !found && !trail->lost; i++) {
    Trail fork = *trail;
    found = trail_leave_by(search->index, &fork, callers.items[i]) && trail_matches(search, selector, &fork);
    trail->lost = fork.lost;
  }
  search->forks--;
  return found;
}

// Outside the functions that it entered, what lies ahead of a trail does not depend on the way it came.
static Digest trail_question(const Selector *selector, const Trail *trail) {
  int64_t words[3 + TRAIL_DEPTH] = {(intptr_t)selector, (intptr_t)trail->site.instruction, trail->from_done};
  memcpy(words + 3, trail->elements, trail->depth * sizeof *words);
  return digest_bytes((const void *)words, (3 + trail->depth) * sizeof *words);
}

// The value itself, or any instruction on the way back to the one that computes it.
static bool trail_matches(Search *search, const Selector *selector, Trail *trail) {
  Digest first = trail_question(selector, trail), last = first;
  bool at_border = false;
  do {
    if (trail->call_depth == 0) {
      last = trail_question(selector, trail);
      uint32_t known = digest_map_get(&search->answers, last);
      if (known != NO_INDEX)
        return remember(search, first, known);
    }
    at_border = trail_is_at_border(search->index, trail);
    if (!at_border && part_matches(search, selector, trail->site, trail_shape(trail)))
      return remember(search, first, true);
  } while (trail_advance(search->index, trail));
  bool forks = at_border && !trail->lost && trail->call_depth == 0;
  return remember(search, first,
                  forks && remember(search, last, some_caller_matches(search, selector, trail)));
}

static bool input_matches(Search *search, const Selector *selector, Site operand) {
  if (search->lost.instruction)
    return false;
  Trail trail = {.site = operand};
  bool found = trail_matches(search, selector, &trail);
  if (trail.lost)
    search->lost = operand;
  return found;
}

static bool some_input_matches(Search *search, Selectors choices, Site site) {
  for (uint32_t c = 0; c < choices.count; c++)
    for (uint32_t i = 0; i < site.instruction->operand_count; i++)
      if (input_matches(search, &choices.items[c], site_operand(site, i)))
        return true;
  return false;
}

static bool operands_match(Search *search, const Selector *selector, Site site) {
  if (selector->operands.count > site.instruction->operand_count ||
      (selector->operand_dtype.count && !operand_dtype_matches(search, &selector->operand_dtype, site)))
    return false;
  for (uint32_t i = 0; i < selector->operands.count; i++)
    if (!input_matches(search, &selector->operands.items[i], site_operand(site, i)))
      return false;
  return !selector->operand.count || some_input_matches(search, selector->operand, site);
}

// A wide tuple lies on the trail of each of its elements.
static bool many_operands_match(Search *search, const Selector *selector, Site site) {
  Digest key = question(&selector->operands, site.instruction);
  uint32_t known = digest_map_get(&search->answers, key);
  return known != NO_INDEX ? known : remember(search, key, operands_match(search, selector, site));
}

static bool call_matches(const Selector *selector, Site call) {
  if (selector->any_call || (selector->matmuls && target_is_matmul(operation_target(call))))
    return true;
  Opcode collective = collective_started_by_call(call);
  return collective != OP_UNKNOWN && selector->opcodes[collective];
}

static bool opcode_matches(const Index *index, const Selector *selector, Site site) {
  Opcode opcode = site_opcode(site);
  return selector->opcodes[site.instruction->opcode_id] &&
         (opcode != OP_CUSTOM_CALL || call_matches(selector, site)) &&
         (!opcode_has(opcode, TRAIT_COLLECTIVE) ||
          counts_as_collective(&index->uses[site.computation->index], opcode));
}

// Tests of shape are made on `part`. The cheap tests come first.
static bool part_matches(Search *search, const Selector *selector, Site site, const Shape *part) {
  if ((selector->opcodes && !opcode_matches(search->index, selector, site)) ||
      !position_matches(search->index, selector, site) || !shape_matches(search, selector, site, part) ||
      !names_match(search, selector, site))
    return false;
  for (uint32_t i = 0; i < selector->field_count; i++)
    if (!field_matches(search, &selector->fields[i], site))
      return false;
  for (uint32_t i = 0; i < selector->unless.count; i++)
    if (part_matches(search, &selector->unless.items[i], site, part))
      return false;
  return site.instruction->operand_count > FEW_OPERANDS ? many_operands_match(search, selector, site)
                                                        : operands_match(search, selector, site);
}

bool selector_matches(Search *search, const Selector *selector, Site site) {
  return part_matches(search, selector, site, operation_result(site.instruction));
}

// Most instructions fail on their opcode or on a shape that has failed before, and cost only this loop.
uint32_t selector_next(Search *search, const Selector *selector, const Computation *computation,
                       uint32_t from) {
  for (uint32_t i = from; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    if (selector->opcodes && !selector->opcodes[instruction->opcode_id])
      continue;
    const Shape *shape = operation_result(instruction);
    const Answer *recent = recent_answer(search, selector, shape);
    if ((!is_about(recent, selector, shape) || recent->answer) &&
        part_matches(search, selector, site_at(computation, i), shape))
      return i;
  }
  return NO_INDEX;
}
