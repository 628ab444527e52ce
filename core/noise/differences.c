#include "noise/differences.h"

static const Computation *computation_at(const Differences *differences, int side) {
  return module_computation(&differences->readings[side].dump->module,
                            differences->partners->computations.at[side]);
}

static bool is_at_instructions(const Differences *differences) {
  return differences->partners && differences->partners->instructions.at[SIDE_A] != NO_INDEX;
}

const Instruction *differences_instruction(const Differences *differences, int side) {
  if (!is_at_instructions(differences))
    return nullptr;
  return &computation_at(differences, side)->instructions[differences->partners->instructions.at[side]];
}

AttributeList differences_attributes(const Differences *differences, int side) {
  if (!differences->partners)
    return differences->readings[side].dump->module.attributes;
  const Computation *computation = computation_at(differences, side);
  const Instruction *instruction = differences_instruction(differences, side);
  return instruction ? instruction_attributes(computation, instruction) : computation->attributes;
}

static Field fields_at(Differences *differences, int side) {
  const Reading *reading = &differences->readings[side];
  Arena *arena = &differences->scratch;
  if (!differences->partners) {
    Canon canon = reading->dump->canon;
    canon.run = reading->run;
    return canon_header_fields(&canon, arena);
  }
  const Computation *computation = computation_at(differences, side);
  const Instruction *instruction = differences_instruction(differences, side);
  return instruction ? rule_run_instruction_fields(reading->run, arena, computation, instruction)
                     : rule_run_computation_fields(reading->run, arena, computation);
}

static Digest own_at(const Differences *differences, int side) {
  const Partners *partners = differences->partners;
  return differences->readings[side].own[partners->computations.at[side]][partners->instructions.at[side]];
}

// The order is that of reading the dump, since a binding with `known` depends on what came before.
static void run_rules(Differences *differences, Reading *reading, RuleSet *rules) {
  const Module *module = &reading->dump->module;
  reading->run = rule_run_new(rules, module, nullptr);
  reading->own = ARENA_NEW(&differences->arena, const Digest *, module->computations.count);
  for (uint32_t i = 0; i < module->computations.count; i++) {
    const Computation *computation = module_computation(module, i);
    Digest *own = ARENA_NEW(&differences->arena, Digest, computation->instruction_count);
    rule_run_digest(reading->run, computation, own, &differences->id_uses);
    reading->own[i] = own;
    arena_reset(&differences->scratch);
    rule_run_computation_fields(reading->run, &differences->scratch, computation);
  }
}

static void start(Differences *differences, RuleSet *rules) {
  for (int side = 0; side < SIDES; side++)
    run_rules(differences, &differences->readings[side], rules);
}

// Moves to the header, then to each pair of partners that may differ. False after the last.
static inline bool advance(Differences *differences, size_t *position) {
  const Alignment *alignment = differences->alignment;
  while (*position <= alignment->partners.count) {
    differences->partners = *position ? &alignment->partners.items[*position - 1] : nullptr;
    ++*position;
    if (!is_at_instructions(differences) ||
        !digest_equal(own_at(differences, SIDE_A), own_at(differences, SIDE_B)))
      return true;
  }
  return false;
}

static void visit_here(Differences *differences, FieldVisitor *visit, void *context) {
  arena_reset(&differences->scratch);
  Field a = fields_at(differences, SIDE_A), b = fields_at(differences, SIDE_B);
  field_differences(&a, &b, visit, context);
}

void differences_visit(Differences *differences, RuleSet *rules, FieldVisitor *visit, void *context) {
  start(differences, rules);
  for (size_t position = 0; advance(differences, &position);)
    visit_here(differences, visit, context);
}

static void count_one(void *count, const FieldPath *, const Field *, const Field *) {
  ++*(uint32_t *)count;
}

static uint32_t count_here(Differences *differences) {
  uint32_t count = 0;
  visit_here(differences, count_one, &count);
  return count;
}

static uint32_t count_at_instructions(Differences *differences) {
  Digest pair = digest_pair(own_at(differences, SIDE_A), own_at(differences, SIDE_B));
  uint32_t *count = digest_map_slot(&differences->counts, pair);
  if (*count == NO_INDEX)
    *count = count_here(differences);
  return *count;
}

size_t differences_count(Differences *differences, RuleSet *rules) {
  start(differences, rules);
  size_t total = 0;
  for (size_t position = 0; advance(differences, &position);)
    total += is_at_instructions(differences) ? count_at_instructions(differences) : count_here(differences);
  return total;
}

// Empty where shorthand stood, since that name is ours and no field.
static Span name_at(const Differences *differences, int side) {
  const Computation *computation = computation_at(differences, side);
  const Instruction *instruction = differences_instruction(differences, side);
  if (instruction ? instruction->implied : computation->implied)
    return SPAN("");
  return instruction ? span_of(instruction_name(computation, instruction)) : computation->name;
}

size_t differences_in_names(Differences *differences) {
  size_t total = 0;
  for (size_t i = 0; i < differences->alignment->partners.count; i++) {
    differences->partners = &differences->alignment->partners.items[i];
    total += !span_equal(name_at(differences, SIDE_A), name_at(differences, SIDE_B));
  }
  return total;
}

void differences_free(Differences *differences) {
  for (int side = 0; side < SIDES; side++)
    rule_run_free(differences->readings[side].run);
  digest_map_free(&differences->counts);
  VECTOR_FREE(differences->id_uses);
  arena_free(&differences->arena);
  arena_free(&differences->scratch);
  *differences = (Differences){};
}
