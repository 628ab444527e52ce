// Adds up work along the call graph.
#include "cost/meter.h"
#include "cost/trips.h"

Opcode collective_kind(int position) {
  Opcode opcode = 0;
  while (opcode < OP_UNKNOWN && (opcode_table[opcode].traits != TRAIT_COLLECTIVE || position-- > 0))
    opcode++;
  return opcode;
}

static void add_work(Work *sum, const Summary *part, double times) {
  for (uint32_t i = 0; i < part->amount_count; i++)
    sum->of[i] = limited(sum->of[i] + part->amounts[i] * times);
}

static void add_loop(Meter *meter, Site loop, Work *work) {
  double trips = 1;
  meter->cost.loops++;
  if (!loop_trip_count(meter->module, loop, &meter->scratch, &trips)) {
    trips = meter->assumed_trips;
    note_gap(&meter->cost.unknown_loops, loop);
  }
  add_work(work, callee_summary(meter, loop, "body"), trips);
  add_work(work, callee_summary(meter, loop, "condition"), trips);
}

// Of each amount, the most that any branch has.
static void add_branches(Meter *meter, Site conditional, Work *work) {
  Work most = {};
  AttributeList attributes = instruction_attributes(conditional.computation, conditional.instruction);
  for (uint32_t a = 0; a < attributes.count; a++) {
    for (uint32_t c = 0; c < attributes.items[a]->callee_count; c++) {
      const Summary *branch = &meter->summaries[attributes.items[a]->callees[c]];
      for (uint32_t i = 0; i < branch->amount_count; i++)
        most.of[i] = larger(most.of[i], branch->amounts[i]);
    }
  }
  add_work(work, &(Summary){.amounts = most.of, .amount_count = WORK_KINDS}, 1);
}

static void add_fusion(Meter *meter, Site fusion, Work *work) {
  const Summary *body = callee_summary(meter, fusion, "calls");
  double bytes = work->of[WORK_BYTES] + body->fused_bytes;
  add_work(work, body, 1);
  work->of[WORK_BYTES] = bytes;
  meter->cost.fusions++;
}

// Its bytes are those of the whole array: an all-gather's result, a reduce-scatter's operand.
static void add_collective(Meter *meter, Site site, Opcode kind, Work *work) {
  double bytes = kind == OP_REDUCE_SCATTER ? operand_bytes(meter, site, 0)
                                           : bytes_of(meter, operation_result(site.instruction));
  for (int i = 0; i < COLLECTIVE_KINDS; i++) {
    if (meter->collective_kinds[i] == kind) {
      meter->cost.collectives[i]++;
      work->of[WORK_COLLECTIVE_RUNS + i]++;
      work->of[WORK_COLLECTIVE_BYTES + i] += bytes;
    }
  }
}

static void add_operation(Meter *meter, Site site, Work *work) {
  Opcode opcode = site_opcode(site);
  if (opcode_has(opcode, TRAIT_COLLECTIVE)) {
    if (!counts_as_collective(&meter->uses[site.computation->index], opcode))
      return;
    add_collective(meter, site, operation_kind(opcode), work);
  }
  meter->cost.copies += opcode == OP_COPY_START;
  add_arithmetic(meter, site, work);
  work->of[WORK_BYTES] += bytes_accessed(meter, site);
}

static void add_collective_or_kernel(Meter *meter, Site call, Work *work) {
  Opcode kind = collective_started_by_call(call);
  if (kind != OP_UNKNOWN) {
    add_collective(meter, call, kind, work);
    work->of[WORK_FLOPS] += kind == OP_ALL_REDUCE ? elements_of(meter, call.instruction->shape) : 0;
    work->of[WORK_BYTES] += bytes_accessed(meter, call);
  } else if (collective_ended_by_call(call) == OP_UNKNOWN) {
    add_custom_call(meter, call, work);
  }
}

static void add_simple(Meter *meter, Site site, Size size, Work *work) {
  Opcode opcode = site_opcode(site);
  work->of[WORK_BYTES] += size.bytes + operand_bytes(meter, site, 0);
  if (opcode == OP_COPY)
    meter->cost.copies++;
  else if (opcode_has(opcode, TRAIT_ELEMENTWISE))
    work->of[opcode_has(opcode, TRAIT_TRANSCENDENTAL) ? WORK_TRANSCENDENTALS : WORK_FLOPS] += size.elements;
}

static void add_instruction(Meter *meter, Site site, Work *work) {
  Size size = size_of(&meter->sizes, site.instruction->shape);
  if (size.unknown)
    note_gap(&meter->cost.unsized, site);
  if (is_simple(site_opcode(site))) {
    add_simple(meter, site, size, work);
    return;
  }
  switch (site_opcode(site)) {
  case OP_PARAMETER: break;
  case OP_CONSTANT: meter->cost.memory.constants += site.instruction->shape->rank ? size.stored : 0; break;
  case OP_WHILE: add_loop(meter, site, work); break;
  case OP_CONDITIONAL: add_branches(meter, site, work); break;
  case OP_FUSION: add_fusion(meter, site, work); break;
  case OP_CALL:
  case OP_ASYNC_START: add_work(work, summary_of(meter, operation_body(meter->module, site)), 1); break;
  case OP_CUSTOM_CALL: add_collective_or_kernel(meter, site, work); break;
  default: add_operation(meter, site, work);
  }
}

static void keep_work(Meter *meter, const Work *work, Summary *summary) {
  uint32_t count = WORK_KINDS;
  while (count > WORK_COLLECTIVE_RUNS && work->of[count - 1] == 0)
    count--;
  double *amounts = ARENA_NEW(&meter->arena, double, count);
  for (uint32_t i = 0; i < count; i++)
    amounts[i] = limited(work->of[i]);
  summary->amounts = amounts;
  summary->amount_count = count;
}

static void summarize(Meter *meter, const Computation *computation) {
  Work work = {};
  for (uint32_t i = 0; i < computation->instruction_count; i++)
    add_instruction(meter, site_at(computation, i), &work);
  keep_work(meter, &work, &meter->summaries[computation->index]);
  if (meter->uses[computation->index].fused && computation->instruction_count)
    summarize_fusion(meter, computation);
  arena_reset(&meter->scratch);
}

Cost cost_measure(const Module *module, double assumed_trips) {
  Meter meter = {.module = module, .assumed_trips = assumed_trips};
  for (int i = 0; i < COLLECTIVE_KINDS; i++)
    meter.collective_kinds[i] = collective_kind(i);
  meter.uses = computation_uses(module, &meter.arena);
  meter.summaries = ARENA_NEW(&meter.arena, Summary, module->computations.count);
  for (uint32_t i = 0; i < module->computations.count; i++) {
    summarize(&meter, module_computation(module, i));
    // The start of a dump that is cut off has no entry, and all that nothing calls stands in for it.
    if (module->has_entry ? i == module->entry : meter.uses[i].caller_count == 0)
      add_work(&meter.cost.work, &meter.summaries[i], 1);
  }
  measure_memory(&meter);
  sizes_free(&meter.sizes);
  arena_free(&meter.arena);
  arena_free(&meter.scratch);
  return meter.cost;
}
