#include "graph/graph.h"

void module_free(Module *module) {
  for (size_t i = 0; i < module->large_blocks.count; i++)
    free(module->large_blocks.items[i]);
  VECTOR_FREE(module->large_blocks);
  VECTOR_FREE(module->computations);
  VECTOR_FREE(module->unknown_opcodes);
  arena_free(&module->arena);
}

const Attribute *attribute_named(AttributeList attributes, Span key) {
  for (uint32_t i = 0; i < attributes.count; i++)
    if (span_equal(attributes.items[i]->key, key))
      return attributes.items[i];
  return nullptr;
}

const Computation *instruction_callee(const Module *module, const Computation *computation,
                                      const Instruction *instruction, const char *key) {
  const Attribute *attribute = instruction_attribute(computation, instruction, key);
  return attribute && attribute->callee_count ? module_computation(module, attribute->callees[0]) : nullptr;
}

Users computation_users(const Computation *computation, Arena *arena) {
  uint32_t count = computation->instruction_count;
  // Counts go two places up; filling then moves each start one place down, to where it belongs.
  uint32_t *first = ARENA_NEW(arena, uint32_t, (size_t)count + 2);
  for (const Instruction *user = computation->instructions; user < computation->instructions + count; user++)
    for (uint32_t k = 0; k < user->operand_count; k++)
      first[instruction_operands(computation, user)[k] + 2]++;
  for (uint32_t i = 2; i < count + 2; i++)
    first[i] += first[i - 1];
  uint32_t *users = ARENA_NEW(arena, uint32_t, first[count + 1]);
  for (const Instruction *user = computation->instructions; user < computation->instructions + count; user++)
    for (uint32_t k = 0; k < user->operand_count; k++)
      users[first[instruction_operands(computation, user)[k] + 1]++] = instruction_index(computation, user);
  return (Users){first, users};
}

static void print_value(Text *out, Span value, size_t limit) {
  text_append(out, span_clip(value, limit));
  text_add(out, value.size > limit ? "..." : "");
}

static void print_names(Text *out, const Computation *computation, const uint32_t *indices, uint32_t count,
                        size_t limit) {
  size_t start = out->count;
  for (uint32_t i = 0; i < count; i++) {
    if (out->count - start > limit) {
      text_add(out, ", ...");
      return;
    }
    text_add(out, i ? ", %" : "%");
    text_add(out, instruction_name(computation, &computation->instructions[indices[i]]));
  }
}

void instruction_print(Text *out, const Module *module, const Computation *computation,
                       const Instruction *instruction, size_t value_limit) {
  Opcode opcode = instruction_opcode(instruction);
  AttributeList attributes = instruction_attributes(computation, instruction);
  const Attribute *content = opcode == OP_CONSTANT || opcode == OP_PARAMETER ? attributes.items[0] : nullptr;
  text_format(out, "%%%s = ", instruction_name(computation, instruction));
  print_value(out, instruction->shape->text, value_limit);
  text_format(out, "%s%s(", instruction->shape->text.size ? " " : "",
              instruction_opcode_name(module, instruction).data);
  if (content)
    print_value(out, content->value, value_limit);
  print_names(out, computation, instruction_operands(computation, instruction), instruction->operand_count,
              value_limit);
  text_add(out, ")");
  for (uint32_t i = content ? 1 : 0; i < attributes.count; i++) {
    if (!span_is(attributes.items[i]->key, "metadata")) {
      text_format(out, ", %.*s=", SPAN_FORMAT(attributes.items[i]->key));
      print_value(out, attributes.items[i]->value, value_limit);
    }
  }
  if (instruction->control_count) {
    text_add(out, ", control-predecessors={");
    print_names(out, computation, instruction_controls(computation, instruction), instruction->control_count,
                value_limit);
    text_add(out, "}");
  }
}
