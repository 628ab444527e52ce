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
