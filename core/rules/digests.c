// The digest of each instruction's own fields. It is a sum over the fields, so an attribute that has been
// seen before costs one look-up.
#include "base/limits.h"
#include "rules/run.h"

constexpr int MAX_CONDITIONAL = 64; // the bits of AttributeMemo.active

static void add_conditional(RuleRun *run, const PathNode *node, Span key) {
  for (size_t i = 0; i < node->bindings.count; i++)
    if (binding_looks_beside(&run->rules->bindings.items[node->bindings.items[i]], key))
      VECTOR_PUSH(run->collected, node->bindings.items[i]);
  for (const PathNode *child = node->first_child; child; child = child->next_sibling)
    add_conditional(run, child, key);
}

static KeyPlan make_plan(RuleRun *run, Span key) {
  KeyPlan plan = {.ready = true, .always_dropped = rule_set_always_drops(run->rules, SCOPE_INSTRUCTION, key)};
  plan.nodes = rule_set_nodes(run->rules, SCOPE_INSTRUCTION, key, &run->memory->arena);
  run->collected.count = 0;
  for (uint32_t i = 0; i < plan.nodes.count; i++)
    add_conditional(run, plan.nodes.items[i], key);
  plan.conditional_count = (uint32_t)run->collected.count;
  plan.conditional =
      arena_copy(&run->memory->arena, run->collected.items, run->collected.count * sizeof(uint32_t));
  return plan;
}

#define GROW_ZEROED(vector, size)                                                                            \
  do {                                                                                                       \
    size_t added = (size) > (vector).count ? (size) - (vector).count : 0;                                    \
    VECTOR_RESERVE(vector, added + 1);                                                                       \
    memset((vector).items + (vector).count, 0, added * VECTOR_ITEM_SIZE(vector));                            \
    (vector).count += added;                                                                                 \
  } while (0)

static inline KeyPlan *plan_for(RuleRun *run, const Attribute *attribute) {
  if (attribute->key_id >= run->memory->plans.count)
    GROW_ZEROED(run->memory->plans, (size_t)attribute->key_id + 1);
  KeyPlan *plan = &run->memory->plans.items[attribute->key_id];
  if (!plan->ready)
    *plan = make_plan(run, attribute->key);
  return plan;
}

// The ids of an instruction, until they are put in order.
typedef struct {
  Span key;
  uint32_t first, count; // in the run's `held`
} IdSource;

typedef struct {
  RuleRun *run;
  Subject subject;
  uint32_t source_count;
  IdSource sources[MAX_ATTRIBUTES + 2];
} Work;

static void add_id_source(Work *work, IdSource source) {
  uint32_t place = work->source_count++;
  for (; place && span_compare(work->sources[place - 1].key, source.key) > 0; place--)
    work->sources[place] = work->sources[place - 1];
  work->sources[place] = source;
}

// Gives their count.
static uint32_t keep_ids(RuleRun *run, const Field *field) {
  run->collected.count = 0;
  field_collect_ids(field, &run->collected);
  for (size_t i = 0; i < run->collected.count; i++)
    VECTOR_PUSH(run->memory->id_values, run->entries.items[run->collected.items[i]].value);
  return (uint32_t)run->collected.count;
}

// Runs the rules on a field, and moves what that brought about into the memory.
static AttributeMemo work_out(Work *work, Field field, const KeyPlan *plan) {
  RuleRun *run = work->run;
  RuleMemory *memory = run->memory;
  size_t counted = run->unseen.count;
  AttributeMemo memo = {.first_id = (uint32_t)memory->id_values.count,
                        .first_unseen = (uint32_t)memory->masks.count};
  run->is_particular = false;
  run->renumbered = 0;
  if (rule_run_field(run, &field, plan->nodes, work->subject, &run->scratch)) {
    memo.digest = field_digest(&field);
    memo.id_count = run->renumbered ? keep_ids(run, &field) : 0;
  }
  memo.unseen_count = (uint32_t)(run->unseen.count - counted);
  for (size_t i = counted; i < run->unseen.count; i++)
    VECTOR_PUSH(memory->masks, run->unseen.items[i]);
  run->unseen.count = counted;
  // An id that a later rule took out again has still entered its pool.
  memo.ready =
      !run->is_particular && memo.id_count == run->renumbered && plan->conditional_count <= MAX_CONDITIONAL;
  arena_reset(&run->scratch);
  return memo;
}

static inline Digest use(Work *work, Span key, const AttributeMemo *memo) {
  RuleRun *run = work->run;
  if (memo->id_count)
    add_id_source(work, (IdSource){key, (uint32_t)run->held.count, memo->id_count});
  // They enter their pools now, as they would if the rules ran again: the next field may ask for one.
  for (uint32_t i = 0; i < memo->id_count; i++) {
    uint32_t id = rule_run_id(run, run->memory->id_values.items[memo->first_id + i], work->subject);
    VECTOR_PUSH(run->held, id);
  }
  for (uint32_t i = 0; i < memo->unseen_count; i++)
    VECTOR_PUSH(run->unseen, run->memory->masks.items[memo->first_unseen + i]);
  return memo->digest;
}

static Chance chance_for(const RuleRun *run, KeyPlan *plan, Opcode opcode) {
  if (opcode == OP_UNKNOWN)
    return POSSIBLE;
  if (plan->by_opcode[opcode] == NOT_ASKED) {
    Chance chance = RULED_OUT;
    for (uint32_t i = 0; i < plan->conditional_count && chance != POSSIBLE; i++) {
      const Binding *binding = &run->rules->bindings.items[plan->conditional[i]];
      if (binding_allows_opcode(binding, opcode_table[opcode].name))
        chance = binding_looks_past_shape(binding) ? POSSIBLE : BY_SHAPE;
    }
    plan->by_opcode[opcode] = chance;
  }
  return plan->by_opcode[opcode];
}

static Digest attribute_digest(Work *work, const Attribute *attribute) {
  RuleRun *run = work->run;
  KeyPlan *plan = plan_for(run, attribute);
  if (plan->always_dropped) {
    run->memory->memos.items[attribute->id].constant = true;
    return (Digest){};
  }
  uint64_t active = 0;
  const Instruction *instruction = work->subject.instruction;
  Chance chance = chance_for(run, plan, instruction_opcode(instruction));
  for (uint32_t i = 0; chance != RULED_OUT && i < plan->conditional_count; i++)
    active = active << 1 | binding_applies(run, &run->rules->bindings.items[plan->conditional[i]],
                                           work->subject, &run->scratch);
  AttributeMemo *memo = &run->memory->memos.items[attribute->id];
  if (!memo->ready || memo->active != active) {
    *memo = work_out(work, attribute_field(&run->scratch, attribute), plan);
    memo->active = active;
  }
  bool has_no_effects = memo->ready && !memo->id_count && !memo->unseen_count;
  memo->constant = has_no_effects && !plan->conditional_count;
  memo->opcode_id = has_no_effects && chance != POSSIBLE ? instruction->opcode_id + 1 : 0;
  memo->shape = chance == BY_SHAPE ? instruction->shape : nullptr;
  return use(work, attribute->key, memo);
}

static Digest verbatim_digest(Work *work, const KeyPlan *plan, Span key, Span text) {
  AttributeMemo memo = work_out(work, verbatim_field(key, text), plan);
  return use(work, key, &memo);
}

static inline Digest fields_digest(Work *work) {
  RuleRun *run = work->run;
  const Instruction *instruction = work->subject.instruction;
  Digest digest = instruction->shape->digest;
  if (run->memory->shape_plan.nodes.count)
    digest = verbatim_digest(work, &run->memory->shape_plan, SPAN("shape"), instruction->shape->text);
  if (!run->memory->name_plan.always_dropped && !instruction->implied) {
    Span name = span_of(instruction_name(work->subject.computation, instruction));
    digest = digest_sum(digest, verbatim_digest(work, &run->memory->name_plan, SPAN("name"), name));
  }
  AttributeList attributes = instruction_attributes(work->subject.computation, instruction);
  for (uint32_t i = 0; i < attributes.count; i++) {
    const AttributeMemo *memo = &run->memory->memos.items[attributes.items[i]->id];
    digest = digest_sum(digest, memo->constant ? memo->digest : attribute_digest(work, attributes.items[i]));
  }
  return digest;
}

static bool has_script(Work *work) {
  const RuleSet *rules = work->run->rules;
  for (size_t i = 0; i < rules->instruction_bindings.count; i++)
    if (binding_applies(work->run, &rules->bindings.items[rules->instruction_bindings.items[i]],
                        work->subject, &work->run->scratch))
      return true;
  return false;
}

// The same sum, from the whole tree: a script may have changed any attribute.
static Digest scripted_digest(Work *work) {
  RuleRun *run = work->run;
  Field fields =
      rule_run_instruction_fields(run, &run->scratch, work->subject.computation, work->subject.instruction);
  Digest digest = {};
  for (uint32_t i = 0; i < fields.child_count; i++) {
    const Field *field = &fields.children[i];
    bool plain_shape = field->syntax == SYNTAX_VERBATIM && span_is(field->key, "shape") &&
                       !run->memory->shape_plan.nodes.count;
    digest = digest_sum(digest, plain_shape ? work->subject.instruction->shape->digest : field_digest(field));
  }
  field_collect_ids(&fields, &run->held);
  add_id_source(work, (IdSource){SPAN(""), 0, (uint32_t)run->held.count});
  arena_reset(&run->scratch);
  return digest;
}

static bool is_plain_opcode(const RuleRun *run, Span opcode) {
  const RuleSet *rules = run->rules;
  for (size_t i = 0; i < rules->instruction_bindings.count; i++)
    if (binding_allows_opcode(&rules->bindings.items[rules->instruction_bindings.items[i]], opcode))
      return false;
  return run->memory->name_plan.always_dropped && !run->memory->shape_plan.nodes.count;
}

static inline Digest opcode_digest(RuleRun *run, const Instruction *instruction) {
  Digest *digest = &run->memory->opcode_digests.items[instruction->opcode_id];
  if (digest->low == 0) {
    Span name = instruction_opcode_name(run->module, instruction);
    *digest = digest_with(digest_span(name), 0);
    if (is_plain_opcode(run, name))
      run->memory->plain_opcodes.items[instruction->opcode_id] = *digest;
  }
  return *digest;
}

// Most instructions: all their attributes have been seen, and come to the same wherever they stand.
static inline bool sum_known(const Digest *plain_opcodes, const AttributeMemo *memos,
                             const Computation *computation, const Instruction *instruction, Digest *digest) {
  Digest sum = plain_opcodes[instruction->opcode_id];
  if (sum.low == 0)
    return false;
  AttributeList attributes = instruction_attributes(computation, instruction);
  for (uint32_t i = 0; i < attributes.count; i++) {
    const AttributeMemo *memo = &memos[attributes.items[i]->id];
    if (!memo->constant &&
        (memo->opcode_id != instruction->opcode_id + 1 || (memo->shape && memo->shape != instruction->shape)))
      return false;
    sum = digest_sum(sum, memo->digest);
  }
  *digest = digest_sum(sum, instruction->shape->digest);
  return true;
}

[[gnu::noinline]] static Digest digest_instruction(RuleRun *run, const Computation *computation,
                                                   uint32_t index, IdUseVector *uses) {
  Work work;
  work.run = run;
  work.subject = (Subject){run->module, computation, &computation->instructions[index]};
  work.source_count = 0;
  run->held.count = 0;
  Digest opcode = opcode_digest(run, work.subject.instruction);
  Digest digest = digest_sum(opcode, has_script(&work) ? scripted_digest(&work) : fields_digest(&work));
  for (const IdSource *source = work.sources; source < work.sources + work.source_count; source++)
    for (uint32_t k = source->first; k < source->first + source->count; k++)
      VECTOR_PUSH(*uses, (IdUse){index, run->held.items[k]});
  return digest;
}

static bool digest_instructions(RuleRun *run, const Computation *computation, Digest *own,
                                IdUseVector *uses) {
  uses->count = 0;
  const Computation copy = *computation; // which no store in the loop can change
  const Digest *plain_opcodes = run->memory->plain_opcodes.items;
  const AttributeMemo *memos = run->memory->memos.items;
  bool plain = true;
  for (uint32_t i = 0; i < copy.instruction_count; i++) {
    if (sum_known(plain_opcodes, memos, &copy, &copy.instructions[i], &own[i]))
      continue;
    own[i] = digest_instruction(run, computation, i, uses);
    plain = plain && sum_known(plain_opcodes, memos, &copy, &copy.instructions[i], &(Digest){});
  }
  return plain;
}

static void count_unseen(RuleRun *run) {
  for (size_t i = 0; i < run->unseen.count; i++)
    run->unseen_counts[run->unseen.items[i]]++;
  run->unseen.count = 0;
}

bool rule_run_digest(RuleRun *run, const Computation *computation, Digest *own, IdUseVector *uses) {
  if (!run->memory->name_plan.ready) {
    run->memory->name_plan = make_plan(run, SPAN("name"));
    run->memory->shape_plan = make_plan(run, SPAN("shape"));
  }
  if (run->memory->memos.count < run->module->attribute_count)
    GROW_ZEROED(run->memory->memos, run->module->attribute_count);
  if (run->memory->opcode_digests.count < OP_UNKNOWN + run->module->unknown_opcodes.count) {
    GROW_ZEROED(run->memory->opcode_digests, OP_UNKNOWN + run->module->unknown_opcodes.count);
    GROW_ZEROED(run->memory->plain_opcodes, run->memory->opcode_digests.count);
  }
  count_unseen(run);
  size_t id_count = run->entries.count;
  run->missed_known = false;
  bool plain = digest_instructions(run, computation, own, uses);
  // A value that was not known at its turn may have entered its pool further down.
  if (run->missed_known && run->entries.count > id_count) {
    run->unseen.count = 0;
    digest_instructions(run, computation, own, uses);
  }
  count_unseen(run);
  return plain;
}

RuleMemory *rule_memory_new() {
  return memory_zeroed(1, sizeof(RuleMemory));
}

void rule_memory_forget(RuleMemory *memory) {
  arena_free(&memory->arena);
  VECTOR_FREE(memory->plans);
  VECTOR_FREE(memory->memos);
  VECTOR_FREE(memory->opcode_digests);
  VECTOR_FREE(memory->plain_opcodes);
  VECTOR_FREE(memory->id_values);
  VECTOR_FREE(memory->masks);
  memory->name_plan.ready = false;
}

void rule_memory_free(RuleMemory *memory) {
  rule_memory_forget(memory);
  free(memory);
}
