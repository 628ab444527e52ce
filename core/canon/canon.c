// The module's digests, from its header and its computations' summaries.
#include "canon/scratch.h"

CanonScratch *canon_scratch_new() {
  CanonScratch *scratch = memory_zeroed(1, sizeof *scratch);
  scratch->rule_memory = rule_memory_new();
  return scratch;
}

void canon_scratch_forget(CanonScratch *scratch) {
  rule_memory_forget(scratch->rule_memory);
}

void canon_scratch_free(CanonScratch *scratch) {
  if (!scratch)
    return;
  rule_memory_free(scratch->rule_memory);
  walk_free(&scratch->walk);
  VECTOR_FREE(scratch->own);
  VECTOR_FREE(scratch->known);
  arena_free(&scratch->known_ids);
  VECTOR_FREE(scratch->id_uses);
  VECTOR_FREE(scratch->id_use_ends);
  VECTOR_FREE(scratch->id_numbers.number);
  VECTOR_FREE(scratch->id_numbers.ids);
  VECTOR_FREE(scratch->ids);
  VECTOR_FREE(scratch->graph.words);
  VECTOR_FREE(scratch->order.words);
  arena_free(&scratch->arena);
  free(scratch);
}

void canon_start(Canon *canon, const Module *module, RuleSet *rules, CanonScratch *scratch,
                 bool keeps_forms) {
  *canon = (Canon){.module = module,
                   .run = rule_run_new(rules, module, keeps_forms ? nullptr : scratch->rule_memory),
                   .keeps_forms = keeps_forms,
                   .scratch = scratch};
  // The last module may have failed half way.
  id_numbers_clear(&scratch->id_numbers);
  hasher_start(&scratch->graph);
  hasher_start(&scratch->order);
}

void canon_free(Canon *canon) {
  rule_run_free(canon->run);
  VECTOR_FREE(canon->summaries);
  VECTOR_FREE(canon->forms);
  VECTOR_FREE(canon->roots);
  arena_free(&canon->arena);
  *canon = (Canon){};
}

Field canon_header_fields(const Canon *canon, Arena *arena) {
  const Attribute *layout = attribute_named(canon->module->attributes, SPAN("entry_computation_layout"));
  return rule_run_header_fields(canon->run, arena, canon->implied_layout ? layout : nullptr);
}

typedef struct {
  Digest graph, order;
  uint32_t index;
} Uncalled;

static int compare_uncalled(const void *first, const void *second) {
  const Uncalled *a = first, *b = second;
  int order = digest_compare(a->graph, b->graph);
  order = order ? order : digest_compare(a->order, b->order);
  return order ? order : THREE_WAY(a->index, b->index);
}

static void hash_root(CanonScratch *scratch, const ComputationSummary *summary) {
  hasher_add_digest(&scratch->graph, summary->graph);
  hasher_add_ids(&scratch->graph, &scratch->id_numbers, summary->ids, summary->id_count);
  hasher_add_digest(&scratch->order, summary->order);
  hasher_add_digest(&scratch->order, summary->callee_order);
}

// They are hashed as a sum. Only numbering their ids, or printing them, needs them in an order.
static void add_uncalled(Canon *canon) {
  CanonScratch *scratch = canon->scratch;
  VECTOR(Uncalled) ordered = {};
  Digest graphs = {}, schedules = {};
  for (uint32_t i = 0; i < canon->summaries.count; i++) {
    const ComputationSummary *summary = &canon->summaries.items[i];
    if (summary->called || i == canon->module->entry)
      continue;
    Digest graph = summary->graph;
    for (uint32_t k = 0; k < summary->id_count; k++)
      graph = digest_with(graph, id_number(&scratch->id_numbers, summary->ids[k]));
    Digest schedule = digest_pair(digest_sum(graph, summary->order), summary->callee_order);
    graphs = digest_sum(graphs, graph);
    schedules = digest_sum(schedules, schedule);
    if (summary->id_count || canon->keeps_forms)
      VECTOR_PUSH(ordered, (Uncalled){graph, schedule, i});
  }
  if (!digest_equal(graphs, (Digest){})) {
    hasher_add_digest(&scratch->graph, graphs);
    hasher_add_digest(&scratch->order, schedules);
  }
  VECTOR_SORT(ordered, compare_uncalled);
  for (size_t i = 0; i < ordered.count; i++) {
    const ComputationSummary *summary = &canon->summaries.items[ordered.items[i].index];
    VECTOR_PUSH(canon->roots, ordered.items[i].index);
    if (summary->id_count)
      hash_root(scratch, summary);
  }
  VECTOR_FREE(ordered);
}

void canon_finish(Canon *canon) {
  CanonScratch *scratch = canon->scratch;
  Field header = canon_header_fields(canon, &scratch->arena);
  hasher_add_fields(&scratch->graph, scratch, &header);
  VECTOR_PUSH(canon->roots, canon->module->entry);
  hash_root(scratch, &canon->summaries.items[canon->module->entry]);
  add_uncalled(canon);
  canon->digest.graph = hasher_finish(&scratch->graph);
  canon->digest.whole = digest_pair(canon->digest.graph, hasher_finish(&scratch->order));

  uint32_t id_count = rule_run_id_count(canon->run);
  uint32_t *numbers = ARENA_NEW(&canon->arena, uint32_t, id_count);
  for (uint32_t id = 0; id < id_count; id++)
    numbers[id] = id_number(&scratch->id_numbers, id);
  canon->id_numbers = numbers;
  canon->scratch = nullptr;
}
