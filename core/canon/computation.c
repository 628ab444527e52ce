// A computation's summary. Edges are hashed as canonical numbers, so one shared value and two copies differ.
#include "base/limits.h"
#include "canon/scratch.h"

// An instruction's attributes that name computations, ordered by key.
typedef struct {
  uint32_t count;
  const Attribute *items[MAX_ATTRIBUTES];
} Calls;

static inline void find_calls(const Computation *computation, const Instruction *instruction, Calls *calls) {
  AttributeList attributes = instruction_attributes(computation, instruction);
  calls->count = 0;
  for (uint32_t i = 0; instruction->calls && i < attributes.count; i++) {
    if (!attributes.items[i]->calls)
      continue;
    uint32_t place = calls->count++;
    for (; place && span_compare(calls->items[place - 1]->key, attributes.items[i]->key) > 0; place--)
      calls->items[place] = calls->items[place - 1];
    calls->items[place] = attributes.items[i];
  }
}

void canon_callees(const Computation *computation, const Instruction *instruction, IndexVector *callees) {
  Calls calls;
  find_calls(computation, instruction, &calls);
  callees->count = 0;
  for (uint32_t i = 0; i < calls.count; i++)
    for (uint32_t k = 0; k < calls.items[i]->callee_count; k++)
      VECTOR_PUSH(*callees, calls.items[i]->callees[k]);
}

static inline void own_ids(const CanonScratch *scratch, uint32_t index, IndexVector *ids) {
  const IdUse *uses = scratch->id_uses.items;
  uint32_t end = scratch->id_use_ends.items[index], first = end;
  while (first && uses[first - 1].instruction == index)
    first--;
  for (ids->count = 0; first < end; first++)
    VECTOR_PUSH(*ids, uses[first].id);
}

static inline void add_callee_ids(const ComputationSummary *callee, IndexVector *ids) {
  for (uint32_t k = 0; k < callee->id_count; k++)
    VECTOR_PUSH(*ids, callee->ids[k]);
}

static void hash_callees_and_ids(void *context, uint32_t index) {
  Canon *canon = context;
  CanonScratch *scratch = canon->scratch;
  const Computation *computation = scratch->walk.computation;
  const Instruction *instruction = &computation->instructions[index];
  Calls calls;
  find_calls(computation, instruction, &calls);
  own_ids(scratch, index, &scratch->ids);
  hasher_add(&scratch->graph, calls.count);
  for (uint32_t i = 0; i < calls.count; i++) {
    hasher_add(&scratch->graph, calls.items[i]->callee_count);
    for (uint32_t k = 0; k < calls.items[i]->callee_count; k++) {
      ComputationSummary *callee = &canon->summaries.items[calls.items[i]->callees[k]];
      callee->called = true;
      hasher_add_digest(&scratch->graph, callee->graph);
      add_callee_ids(callee, &scratch->ids);
      if (canon->module->scheduled) {
        bool fusion = instruction_opcode(instruction) == OP_FUSION;
        hasher_add_digest(&scratch->order, fusion ? (Digest){} : callee->order);
        hasher_add_digest(&scratch->order, callee->callee_order);
      }
    }
  }
  hasher_add(&scratch->graph, (uint32_t)scratch->ids.count);
  if (scratch->ids.count)
    hasher_add_ids(&scratch->graph, &scratch->id_numbers, scratch->ids.items, scratch->ids.count);
}

// Control predecessors are a set.
static void hash_control_edges(CanonScratch *scratch) {
  const Walk *walk = &scratch->walk;
  for (uint32_t number = 0; number < walk->count; number++) {
    const Instruction *instruction = &walk->computation->instructions[walk->order.items[number]];
    hasher_add(&scratch->graph, instruction->control_count);
    uint32_t *words = hasher_extend(&scratch->graph, instruction->control_count);
    for (uint32_t k = 0; k < instruction->control_count; k++)
      words[k] = walk->number.items[instruction_controls(walk->computation, instruction)[k]];
    if (instruction->control_count > 1)
      qsort(words, instruction->control_count, sizeof *words, compare_indices);
  }
}

static uint64_t describe_unreached(void *context, uint32_t index, IndexVector *open_ids) {
  Canon *canon = context;
  CanonScratch *scratch = canon->scratch;
  const Computation *computation = scratch->walk.computation;
  Calls calls;
  find_calls(computation, &computation->instructions[index], &calls);
  own_ids(scratch, index, &scratch->ids);
  Digest digest = scratch->own.items[index];
  for (uint32_t i = 0; i < calls.count; i++) {
    for (uint32_t k = 0; k < calls.items[i]->callee_count; k++) {
      const ComputationSummary *callee = &canon->summaries.items[calls.items[i]->callees[k]];
      digest = digest_pair(digest, callee->graph);
      add_callee_ids(callee, &scratch->ids);
    }
  }
  open_ids->count = 0;
  for (size_t i = 0; i < scratch->ids.count; i++) {
    uint32_t number = id_number(&scratch->id_numbers, scratch->ids.items[i]);
    digest = digest_with(digest, number);
    if (number == NO_INDEX)
      VECTOR_PUSH(*open_ids, scratch->ids.items[i]);
  }
  return digest.low;
}

static Digest hash_graph(Canon *canon, const Computation *computation) {
  CanonScratch *scratch = canon->scratch;
  Walk *walk = &scratch->walk;
  walk_start(walk, computation,
             (WalkContent){&scratch->graph, scratch->own.items, hash_callees_and_ids,
                           scratch->id_use_ends.items, canon});
  hasher_add(&scratch->graph, computation->instruction_count);
  walk_from(walk, computation->root);
  if (walk->count < computation->instruction_count)
    walk_rest(walk, (Describer){describe_unreached, canon}, &scratch->arena);
  hasher_add(&scratch->graph, walk->number.items[computation->root]);
  hasher_add(&scratch->graph, walk->met_controls);
  if (walk->met_controls)
    hash_control_edges(scratch);
  Field fields = rule_run_computation_fields(canon->run, &scratch->arena, computation);
  if (fields.child_count)
    hasher_add_fields(&scratch->graph, scratch, &fields);
  return hasher_finish(&scratch->graph);
}

static Digest hash_schedule(CanonScratch *scratch, const Computation *computation) {
  for (uint32_t i = 0; i < computation->instruction_count; i++)
    if (takes_part_in_schedule(&computation->instructions[i]))
      hasher_add(&scratch->order, scratch->walk.number.items[i]);
  return hasher_finish(&scratch->order);
}

static void keep_form(Canon *canon) {
  CanonScratch *scratch = canon->scratch;
  size_t count = scratch->walk.count;
  ComputationForm form = {
      .own = arena_copy(&canon->arena, scratch->own.items, count * sizeof(Digest)),
      .number = arena_copy(&canon->arena, scratch->walk.number.items, count * sizeof(uint32_t)),
      .walk = arena_copy(&canon->arena, scratch->walk.order.items, count * sizeof(uint32_t)),
      .id_uses = arena_copy(&canon->arena, scratch->id_uses.items, scratch->id_uses.count * sizeof(IdUse)),
      .id_use_count = (uint32_t)scratch->id_uses.count,
  };
  VECTOR_PUSH(canon->forms, form);
}

ComputationSummary summary_of(Canon *canon, const Computation *computation) {
  CanonScratch *scratch = canon->scratch;
  VECTOR_RESIZE(scratch->id_use_ends, computation->instruction_count);
  memset(scratch->id_use_ends.items, 0, computation->instruction_count * sizeof(uint32_t));
  for (uint32_t i = 0; i < scratch->id_uses.count; i++)
    scratch->id_use_ends.items[scratch->id_uses.items[i].instruction] = i + 1;

  ComputationSummary summary = {.graph = hash_graph(canon, computation)};
  if (canon->module->scheduled) {
    summary.callee_order = hasher_finish(&scratch->order);
    summary.order = hash_schedule(scratch, computation);
  }
  const IndexVector *ids = &scratch->id_numbers.ids;
  if (ids->count) {
    summary.ids = arena_copy(&canon->arena, ids->items, ids->count * sizeof *ids->items);
    summary.id_count = (uint32_t)ids->count;
    id_numbers_clear(&scratch->id_numbers);
  }
  if (canon->keeps_forms)
    keep_form(canon);
  return summary;
}
