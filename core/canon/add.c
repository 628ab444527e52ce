// Adding a computation to the module's form. One that repeats a pattern mostly has the pattern's summary.
#include "base/failure.h"
#include "base/limits.h"
#include "canon/entry_layout.h"
#include "canon/scratch.h"

// Once the ids of known summaries fill this much, no more are kept.
constexpr int KNOWN_IDS_MEMORY = 4 << 20;

// A caller takes on all its callees' ids, so deep or repeated calls could multiply time and memory.
static void check_passed_ids(Canon *canon, const Computation *computation) {
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    if (!instruction->calls)
      continue;
    AttributeList attributes = instruction_attributes(computation, instruction);
    for (uint32_t a = 0; a < attributes.count; a++)
      for (uint32_t k = 0; k < attributes.items[a]->callee_count; k++)
        canon->passed_ids += canon->summaries.items[attributes.items[a]->callees[k]].id_count;
    if (canon->passed_ids > MAX_PASSED_IDS)
      fail("%s:%u:%u: past the limit of %d renumbered values, such as channel ids, counted at each call that "
           "reaches them",
           canon->module->path, instruction->line, instruction->column, MAX_PASSED_IDS);
  }
}

static bool digest_instructions(Canon *canon, const Computation *computation) {
  CanonScratch *scratch = canon->scratch;
  VECTOR_RESIZE(scratch->own, computation->instruction_count);
  return rule_run_digest(canon->run, computation, scratch->own.items, &scratch->id_uses);
}

// Also marks them as called.
static void hash_callees(Canon *canon, AttributeList attributes) {
  Hasher *hasher = &canon->scratch->graph;
  for (uint32_t i = 0; i < attributes.count; i++) {
    for (uint32_t k = 0; k < attributes.items[i]->callee_count; k++) {
      ComputationSummary *callee = &canon->summaries.items[attributes.items[i]->callees[k]];
      callee->called = true;
      hasher_add(hasher, k);
      hasher_add_digest(hasher, digest_sum(callee->graph, digest_sum(callee->order, callee->callee_order)));
      for (uint32_t n = 0; n < callee->id_count; n++)
        hasher_add(hasher, callee->ids[n]);
    }
  }
}

// All that a summary depends on beside the pattern. It is never zero.
static Digest hash_circumstances(Canon *canon, const Computation *computation, bool plain) {
  CanonScratch *scratch = canon->scratch;
  if (!plain) {
    hasher_add_digest(&scratch->graph, digest_bytes(scratch->own.items, scratch->own.count * sizeof(Digest)));
    hasher_add_digest(&scratch->graph,
                      digest_bytes(scratch->id_uses.items, scratch->id_uses.count * sizeof(IdUse)));
  }
  for (uint32_t i = 0; i < computation->instruction_count; i++)
    if (computation->instructions[i].calls)
      hash_callees(canon, instruction_attributes(computation, &computation->instructions[i]));
  return digest_sum(hasher_finish(&scratch->graph), (Digest){1, canon->module->scheduled});
}

static ComputationSummary with_ids_in(Arena *arena, ComputationSummary summary) {
  if (summary.id_count)
    summary.ids = arena_copy(arena, summary.ids, summary.id_count * sizeof *summary.ids);
  return summary;
}

static ComputationSummary summary_by_pattern(Canon *canon, const Computation *computation,
                                             KnownSummary *known) {
  // Plain digests are the same in every repeat, so they are worked out only when a summary is.
  bool has_digests = !known->plain;
  bool plain = known->plain || digest_instructions(canon, computation);
  Digest circumstances = hash_circumstances(canon, computation, plain);
  if (digest_equal(known->circumstances, circumstances))
    return with_ids_in(&canon->arena, known->summary);
  if (!has_digests)
    digest_instructions(canon, computation);
  ComputationSummary summary = summary_of(canon, computation);
  if (summary.id_count == 0 || canon->scratch->known_ids.total < KNOWN_IDS_MEMORY)
    *known = (KnownSummary){with_ids_in(&canon->scratch->known_ids, summary), circumstances, plain};
  return summary;
}

// Null when a pattern cannot say what the computation comes to.
static KnownSummary *known_summary(Canon *canon, const Computation *computation) {
  CanonScratch *scratch = canon->scratch;
  if (computation->pattern == NO_INDEX)
    return nullptr;
  if (!computation->repeats) {
    if (computation->pattern == 0)
      arena_reset(&scratch->known_ids);
    VECTOR_RESIZE(scratch->known, (size_t)computation->pattern + 1);
    VECTOR_LAST(scratch->known).circumstances = (Digest){};
    VECTOR_LAST(scratch->known).plain = false;
  }
  return rule_run_ignores_computation(canon->run, computation) ? &scratch->known.items[computation->pattern]
                                                               : nullptr;
}

void canon_add(Canon *canon, const Computation *computation) {
  Arena *arena = &canon->scratch->arena;
  arena_reset(arena);
  if (rule_run_id_count(canon->run))
    check_passed_ids(canon, computation);
  KnownSummary *known = known_summary(canon, computation);
  if (!known)
    digest_instructions(canon, computation);
  ComputationSummary summary =
      known ? summary_by_pattern(canon, computation, known) : summary_of(canon, computation);
  VECTOR_PUSH(canon->summaries, summary);
  if (computation->marked_entry)
    canon->implied_layout = entry_layout_is_implied(canon->module, computation, arena);
}
