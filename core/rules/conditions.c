// A binding's `where`. Conditions see fields as they were before any binding ran.
#include "rules/run.h"

static bool is_one_of(Span text, Spans values) {
  for (uint32_t i = 0; i < values.count; i++)
    if (span_equal(text, values.items[i]))
      return true;
  return false;
}

static bool leaf_matches(RuleRun *run, const Field *field, Spans values) {
  if (is_one_of(field->text, values))
    return true;
  if (field->kind == FIELD_STRING)
    return false;
  run->text.count = 0;
  field_print(&run->text, field);
  return is_one_of(text_span(&run->text), values);
}

static bool field_matches(RuleRun *run, const Field *field, const Condition *condition, uint32_t depth) {
  if (depth == condition->path.count)
    return leaf_matches(run, field, condition->values);
  Span key = condition->path.items[depth];
  for (uint32_t i = 0; i < field->child_count; i++)
    if ((span_is(key, "*") || span_equal(key, field->children[i].key)) &&
        field_matches(run, &field->children[i], condition, depth + 1))
      return true;
  return false;
}

static AttributeList attributes_of(Subject subject) {
  if (subject.instruction)
    return instruction_attributes(subject.computation, subject.instruction);
  return subject.computation ? subject.computation->attributes : subject.module->attributes;
}

// Saves reading a tree that cannot have the key.
static bool may_have_key(Span value, Span key) {
  return span_is(key, "*") || memmem(value.data, value.size, key.data, key.size) ||
         memchr(value.data, '\\', value.size);
}

static bool holds(RuleRun *run, const Condition *condition, Subject subject, Arena *arena) {
  const Instruction *instruction = subject.instruction;
  Span key = condition->path.items[0];
  uint32_t depth = 1;
  if (instruction && condition->kind == ON_OPCODE)
    return is_one_of(instruction_opcode_name(subject.module, instruction), condition->values);
  if (instruction && condition->kind == ON_SHAPE)
    return is_one_of(instruction->shape->text, condition->values);
  if (instruction && condition->kind == ON_NAME)
    return is_one_of(span_of(instruction_name(subject.computation, instruction)), condition->values);
  if (condition->kind == ON_MODULE || condition->kind == ON_COMPUTATION) {
    subject =
        (Subject){subject.module, condition->kind == ON_MODULE ? nullptr : subject.computation, nullptr};
    key = condition->path.items[depth++];
    if (span_is(key, "name"))
      return is_one_of(subject.computation ? subject.computation->name : subject.module->name,
                       condition->values);
  }
  const Attribute *attribute = attribute_named(attributes_of(subject), key);
  if (!attribute ||
      (depth < condition->path.count && !may_have_key(attribute->value, condition->path.items[depth])))
    return false;
  Field field = attribute_field(arena, attribute);
  return field_matches(run, &field, condition, depth);
}

bool binding_allows_opcode(const Binding *binding, Span opcode) {
  return binding->condition_count == 0 || binding->conditions[0].kind != ON_OPCODE ||
         is_one_of(opcode, binding->conditions[0].values);
}

static bool looks_into(const Condition *condition, Span key) {
  return condition->kind == ON_ATTRIBUTE && span_equal(condition->path.items[0], key);
}

bool binding_looks_beside(const Binding *binding, Span key) {
  for (uint32_t i = 0; i < binding->condition_count; i++)
    if (!looks_into(&binding->conditions[i], key))
      return true;
  return false;
}

bool binding_looks_past_shape(const Binding *binding) {
  for (uint32_t i = 0; i < binding->condition_count; i++)
    if (binding->conditions[i].kind != ON_OPCODE && binding->conditions[i].kind != ON_SHAPE)
      return true;
  return false;
}

bool binding_applies(RuleRun *run, const Binding *binding, Subject subject, Arena *arena) {
  for (uint32_t i = 0; i < binding->condition_count; i++)
    if (!holds(run, &binding->conditions[i], subject, arena))
      return false;
  return true;
}
