#include "cost/operation.h"

#include "graph/characters.h"

const Computation *operation_body(const Module *module, Site site) {
  switch (site_opcode(site)) {
  case OP_FUSION:
  case OP_ASYNC_START: return site_callee(module, site, "calls");
  case OP_CALL: return site_callee(module, site, "to_apply");
  default: return nullptr;
  }
}

Span operation_target(Site site) {
  Span quoted = site_attribute(site, "custom_call_target");
  bool has_quotes = quoted.size >= 2 && is_quote(quoted.data[0]);
  return has_quotes ? (Span){quoted.data + 1, quoted.size - 2} : quoted;
}

bool target_is_annotation(Span target) {
  static const char *const annotations[] = {
      "Sharding",
      "SPMDFullToShardShape",
      "SPMDShardToFullShape",
      "LayoutConstraint",
      "annotate_device_placement",
      "AssumeGatherIndicesInBound",
      "ConcatBitcast",
      "AsyncCollectiveStart",
      "AsyncCollectiveDone",
      "MoveToHost",
      "MoveToDevice",
      "AllocateBuffer",
  };
  if (span_starts_with(target, "xla.sdy."))
    return true;
  for (size_t i = 0; i < sizeof annotations / sizeof *annotations; i++)
    if (span_is(target, annotations[i]))
      return true;
  return false;
}

bool target_is_matmul(Span target) {
  return span_is(target, "__cublas$gemm") || span_starts_with(target, "__cublas$lt$") ||
         span_starts_with(target, "__cudnn$conv") || span_is(target, "__onednn$matmul") ||
         span_is(target, "__onednn$convolution");
}

static Opcode collective_of_call(Site site, const char *suffix) {
  static const Opcode kinds[] = {OP_ALL_GATHER, OP_ALL_REDUCE, OP_ALL_TO_ALL, OP_COLLECTIVE_PERMUTE,
                                 OP_REDUCE_SCATTER};
  Span target = site_opcode(site) == OP_CUSTOM_CALL ? operation_target(site) : SPAN("");
  if (!span_ends_with(target, suffix))
    return OP_UNKNOWN;
  target.size -= strlen(suffix);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    if (span_equal(target, opcode_table[kinds[i]].name))
      return kinds[i];
  return OP_UNKNOWN;
}

Opcode collective_started_by_call(Site site) {
  return collective_of_call(site, "-start");
}

Opcode collective_ended_by_call(Site site) {
  return collective_of_call(site, "-done");
}

bool operation_forwards(Site site) {
  if (site.instruction->operand_count == 0)
    return false;
  switch (site_opcode(site)) {
  case OP_ADD_DEPENDENCY:
  case OP_BITCAST:
  case OP_DOMAIN:
  case OP_OPT_BARRIER: return true;
  case OP_CUSTOM_CALL:
    return site.instruction->operand_count == 1 && target_is_annotation(operation_target(site));
  default: return false;
  }
}
