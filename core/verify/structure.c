#include "verify/structure.h"

#include "graph/field.h"

static Digest attribute_digest(Check *check, const Attribute *attribute) {
  if (!attribute->calls) {
    Field field = field_parse(&check->scratch, attribute->key, attribute->value);
    return field_digest(&field);
  }
  Digest digest = digest_span(attribute->key);
  for (uint32_t i = 0; i < attribute->callee_count; i++)
    digest = digest_pair(digest, check->facts[attribute->callees[i]].structure);
  return digest;
}

Digest attributes_digest(Check *check, Site site) {
  AttributeList attributes = instruction_attributes(site.computation, site.instruction);
  Digest sum = {};
  for (uint32_t i = 0; i < attributes.count; i++)
    if (!span_is(attributes.items[i]->key, "metadata") && !span_is(attributes.items[i]->key, "origin"))
      sum = digest_sum(sum, attribute_digest(check, attributes.items[i]));
  return sum;
}

static Digest structure_digest(Check *check, const Computation *computation) {
  Digest *digests = ARENA_NEW(&check->scratch, Digest, computation->instruction_count);
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    Digest digest = digest_with(instruction->shape->digest, instruction->opcode_id);
    digest = digest_pair(digest, attributes_digest(check, (Site){computation, instruction}));
    for (uint32_t k = 0; k < instruction->operand_count; k++)
      digest = digest_pair(digest, digests[instruction_operands(computation, instruction)[k]]);
    digests[i] = digest;
  }
  return digests[computation->root];
}

// Few modules ask, so nothing is worked out until one does. Callees come first, so one pass does it.
bool same_structure(Check *check, const Computation *a, const Computation *b) {
  uint32_t last = a->index > b->index ? a->index : b->index;
  for (uint32_t *next = &check->structures_known; *next <= last; ++*next)
    check->facts[*next].structure = structure_digest(check, module_computation(check->module, *next));
  return digest_equal(facts_of(check, a)->structure, facts_of(check, b)->structure);
}
