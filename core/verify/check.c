#include "verify/check.h"

void check_focus(Check *check, const Computation *computation, const Instruction *instruction) {
  arena_reset(&check->scratch);
  check->arena = &check->scratch;
  check->computation = computation;
  check->instruction = instruction;
  if (!instruction) {
    check->attributes = computation ? computation->attributes : check->module->attributes;
    return;
  }
  check->opcode = instruction_opcode(instruction);
  check->attributes = instruction_attributes(computation, instruction);
  check->declared = instruction->shape->kind == SHAPE_OMITTED ? nullptr : instruction->shape;
  const Shape **shapes = facts_of(check, computation)->shapes;
  const uint32_t *operands = instruction_operands(computation, instruction);
  VECTOR_RESIZE(check->operands, instruction->operand_count);
  for (uint32_t i = 0; i < instruction->operand_count; i++)
    check->operands.items[i] = shapes[operands[i]];
}

static uint32_t focus_line(const Check *check) {
  uint32_t line = check->instruction   ? check->instruction->line
                  : check->computation ? check->computation->line
                                       : check->module->header_line;
  return line ? line : 1;
}

static void record_message(Check *check) {
  Verification *verification = check->verification;
  VerifyError error = {
      .computation = check->computation,
      .instruction = check->instruction,
      .line = focus_line(check),
      .column = check->instruction ? check->instruction->column : 1,
      .order = (uint32_t)verification->errors.count,
      .message = arena_copy_span(&verification->arena, text_span(&check->message)),
  };
  VECTOR_PUSH(verification->errors, error);
  check->message.count = 0;
}

typedef struct {
  Check *check;
  void (*rule)(Check *);
} Run;

static void run_rule(void *context) {
  const Run *run = context;
  run->rule(run->check);
}

bool check_run(Check *check, void (*rule)(Check *)) {
  if (attempt(run_rule, &(Run){check, rule}, &check->message))
    return true;
  if (check->message.count)
    record_message(check);
  return false;
}

void check_report(Check *check, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&check->message, format, arguments);
  va_end(arguments);
  record_message(check);
}

void check_note_novelty(Check *check, const char *kind, Span name) {
  Verification *verification = check->verification;
  uint32_t *slot =
      digest_map_slot(&check->novelties, digest_pair(digest_span(span_of(kind)), digest_span(name)));
  if (*slot == NO_INDEX) {
    *slot = (uint32_t)verification->novelties.count;
    VECTOR_PUSH(verification->novelties, (Novelty){kind, name, focus_line(check)});
  }
}

[[noreturn]] void check_give_up() {
  fail("%s", "");
}

uint32_t check_tally(Check *check, Digest key) {
  uint32_t *count = digest_map_slot(&check->tally, key);
  return *count = *count == NO_INDEX ? 1 : *count + 1;
}

const char *phrase(Check *check, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  check->text.count = 0;
  text_format_list(&check->text, format, arguments);
  va_end(arguments);
  return arena_copy_span(&check->scratch, text_span(&check->text)).data;
}

const char *described(Check *check, Site site) {
  return phrase(check, "the %s %%%s", opcode_name_at(check, site), site_name(site));
}
