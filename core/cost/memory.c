// Peak memory: runs through each computation in line order, with each buffer live until its last use.
#include "cost/lifetimes.h"

typedef struct {
  Meter *meter;
  const Lifetimes *lifetimes;
  const Computation *computation;
  bool reuses_arguments;
} Sweep;

static bool may_release(const Sweep *sweep, const Value *value) {
  return sweep->reuses_arguments || !value->argument;
}

static bool may_overwrite(const Meter *meter, Site site, uint32_t position) {
  Opcode opcode = site_opcode(site);
  switch (opcode) {
  case OP_FUSION: {
    const Summary *body = callee_summary(meter, site, "calls");
    return position < body->operand_count && body->operands[position].may_overwrite;
  }
  case OP_CUSTOM_CALL: return site_attribute(site, "output_to_operand_aliasing").size > 0;
  case OP_DYNAMIC_UPDATE_SLICE:
  case OP_SCATTER:
  case OP_SORT: return true;
  default: return opcode_has(opcode, TRAIT_ELEMENTWISE) && opcode != OP_COPY;
  }
}

// The bytes of the result that take the place of operands which end here.
static double overwritten(const Sweep *sweep, Site site, uint32_t now, double allocated) {
  const Lifetimes *lifetimes = sweep->lifetimes;
  double bytes = 0;
  const uint32_t *operands = instruction_operands(site.computation, site.instruction);
  for (uint32_t i = 0; i < site.instruction->operand_count; i++) {
    const Value *operand = &lifetimes->values.items[lifetimes->results.items[operands[i]]];
    bool fits = operand->bytes == allocated || site.instruction->shape->kind == SHAPE_TUPLE;
    if (fits && operand->last_use == now && may_release(sweep, operand) &&
        may_overwrite(sweep->meter, site, i))
      bytes += operand->bytes;
  }
  return smaller(bytes, allocated);
}

// A callee can reuse only those arguments that its caller is done with.
static double callee_growth(const Meter *meter, Site site, double released) {
  double growth = 0;
  AttributeList attributes = instruction_attributes(site.computation, site.instruction);
  for (uint32_t a = 0; a < attributes.count; a++) {
    for (uint32_t c = 0; c < attributes.items[a]->callee_count; c++) {
      const Summary *callee = &meter->summaries[attributes.items[a]->callees[c]];
      growth = larger(growth, larger(callee->growth_reusing, callee->growth_keeping - released));
    }
  }
  return growth;
}

// How far above the memory that is live before it an instruction goes.
static double demand(const Sweep *sweep, uint32_t now, double allocated, double released) {
  Site site = site_at(sweep->computation, now);
  double copied = larger(allocated - released, 0);
  switch (site_opcode(site)) {
  case OP_WHILE:
    return copied + larger(callee_summary(sweep->meter, site, "body")->growth_reusing,
                           callee_summary(sweep->meter, site, "condition")->growth_keeping);
  case OP_CALL:
  case OP_CONDITIONAL: return larger(copied, callee_growth(sweep->meter, site, released));
  case OP_ASYNC_START: return larger(allocated, callee_growth(sweep->meter, site, 0));
  default: return allocated - overwritten(sweep, site, now, allocated);
  }
}

static double growth_of(Sweep sweep) {
  const Lifetimes *lifetimes = sweep.lifetimes;
  uint32_t count = sweep.computation->instruction_count;
  double *released = ARENA_NEW(&sweep.meter->scratch, double, (size_t)count + 1);
  for (size_t i = 0; i < lifetimes->values.count; i++)
    if (may_release(&sweep, &lifetimes->values.items[i]))
      released[lifetimes->values.items[i].last_use] += lifetimes->values.items[i].bytes;
  double live = 0, peak = 0;
  for (uint32_t now = 0, made = 0; now < count; now++) {
    double allocated = 0;
    for (; made <= lifetimes->results.items[now]; made++)
      allocated += lifetimes->values.items[made].argument ? 0 : lifetimes->values.items[made].bytes;
    // Only control flow demands more than it allocates.
    if (live + allocated > peak || runs_in_sequence(site_opcode(site_at(sweep.computation, now))))
      peak = larger(peak, live + demand(&sweep, now, allocated, released[now]));
    live += allocated - released[now];
  }
  return limited(peak);
}

static void measure_entry(Meter *meter, const Lifetimes *lifetimes, const Computation *entry) {
  MemoryCost *memory = &meter->cost.memory;
  for (size_t i = 0; i < lifetimes->values.count; i++) {
    const Value *value = &lifetimes->values.items[i];
    memory->arguments += value->argument ? value->bytes : 0;
    memory->donated += value->argument && value->donated ? value->bytes : 0;
  }
  memory->outputs = size_of(&meter->sizes, site_root(entry).instruction->shape).stored;
  double growth =
      larger(growth_of((Sweep){meter, lifetimes, entry, true}), memory->outputs - memory->donated);
  memory->peak = limited(memory->arguments + memory->constants + growth);
}

void measure_memory(Meter *meter) {
  Lifetimes lifetimes = {};
  for (uint32_t i = 0; i < meter->module->computations.count; i++) {
    const Computation *computation = module_computation(meter->module, i);
    if (!meter->uses[i].sequenced || computation->instruction_count == 0)
      continue;
    lifetimes_find(&lifetimes, meter, computation);
    if (i == meter->module->entry) {
      measure_entry(meter, &lifetimes, computation);
    } else {
      meter->summaries[i].growth_keeping = growth_of((Sweep){meter, &lifetimes, computation, false});
      meter->summaries[i].growth_reusing = growth_of((Sweep){meter, &lifetimes, computation, true});
    }
    arena_reset(&meter->scratch);
  }
  lifetimes_free(&lifetimes);
}
