#include "verify/verify.h"

#include "verify/async.h"
#include "verify/buffers.h"
#include "verify/callees.h"
#include "verify/header.h"
#include "verify/instruction.h"
#include "verify/shapes.h"

// The parser has compared a root whose shape is written.
static void check_stated_result(Check *check) {
  const Shape *result = shape_at(check, focus_site(check));
  if (result && !check->declared)
    REQUIRE_MATCH(check, check->computation->stated_result, result, COMPATIBLE, "result, by the signature");
}

static void check_computation(Check *check, const Computation *computation) {
  Facts *facts = facts_of(check, computation);
  facts->shapes = ARENA_NEW(&check->lasting, const Shape *, computation->instruction_count);
  facts->marks = ARENA_NEW(&check->lasting, uint8_t, computation->instruction_count);
  header_read_computation(check, computation);
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    check_focus(check, computation, &computation->instructions[i]);
    instruction_check(check);
  }
  if (computation->stated_result) {
    check_focus(check, computation, site_root(computation).instruction);
    check_run(check, check_stated_result);
  }
  callees_sign(check, computation);
  callees_check_body(check, computation);
  if (facts->has_buffers)
    buffers_check_writers(check, computation);
}

// Those of an operation that was first checked without all its operands or its whole result.
static void drop_superseded_errors(Check *check) {
  Verification *verification = check->verification;
  size_t kept = 0;
  for (size_t i = 0; i < verification->errors.count; i++) {
    VerifyError error = verification->errors.items[i];
    if (!error.computation || i >= facts_of(check, error.computation)->errors_superseded)
      verification->errors.items[kept++] = error;
  }
  verification->errors.count = kept;
}

static void release(Check *check) {
  digest_map_free(&check->shape_marks);
  digest_map_free(&check->novelties);
  digest_map_free(&check->chains);
  digest_map_free(&check->tally);
  VECTOR_FREE(check->keys);
  VECTOR_FREE(check->chain_starts);
  VECTOR_FREE(check->host_transfers);
  VECTOR_FREE(check->operands);
  VECTOR_FREE(check->message);
  VECTOR_FREE(check->text);
  arena_free(&check->lasting);
  arena_free(&check->scratch);
}

static int compare_errors(const void *a, const void *b) {
  const VerifyError *first = a, *second = b;
  return first->line != second->line ? THREE_WAY(first->line, second->line)
                                     : THREE_WAY(first->order, second->order);
}

void verify_module(const Module *module, VerifyOptions options, Verification *verification) {
  Check check = {.module = module, .options = options, .verification = verification};
  check.facts = ARENA_NEW(&check.lasting, Facts, module->computations.count);
  check.values = ARENA_NEW(&check.lasting, const void *, module->attribute_count);
  header_read(&check);
  callees_survey(&check);
  bool has_async = false;
  for (uint32_t i = 0; i < module->computations.count; i++) {
    check_computation(&check, module_computation(module, i));
    has_async |= check.facts[i].has_async;
  }
  if (has_async) {
    async_check_pairing(&check);
    async_check_host_channels(&check);
  }
  header_check_entry(&check);
  drop_superseded_errors(&check);
  release(&check);
  VECTOR_SORT(verification->errors, compare_errors);
}

void verification_free(Verification *verification) {
  VECTOR_FREE(verification->errors);
  VECTOR_FREE(verification->novelties);
  arena_free(&verification->arena);
}
