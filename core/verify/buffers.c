#include "verify/buffers.h"

#include "verify/operations.h"

static bool may_hold_buffers(Check *check) {
  if (check->opcode == OP_PARAMETER)
    return check->computation->index != check->module->entry;
  // What a start wraps has been held to the start's own shapes.
  return (operation_table[check->opcode].flags & TAKES_BUFFERS) ||
         facts_of(check, check->computation)->start_count ||
         (check->opcode == OP_CALL &&
          frontend_attribute_at(check, focus_site(check), "_xla_stream_annotation").data);
}

void buffers_check_place(Check *check) {
  if (may_hold_buffers(check))
    return;
  Site site = focus_site(check);
  for (uint32_t i = 0; i < operand_count(check); i++)
    REQUIRE(!(*marks_at(check, site_known_operand(site, i)) & HOLDS_BUFFER),
            "operand %u: expected no buffer, found %s", i, shown(check, operand_shape(check, i)));
  REQUIRE(!(*marks_at(check, site) & HOLDS_BUFFER), "%s: expected no buffer, found %s",
          check->opcode == OP_PARAMETER ? "a parameter of the entry" : "result",
          shown(check, check->declared));
}

// A value as a tree like its shape. Tuples share the trees of their operands, so a buffer is one node
// however it is passed around. A part that holds no buffer is null.
typedef struct Value {
  struct Value **elements;
  uint32_t element_count;
  const Instruction *writer;
  uint32_t operand; // the instruction through which the writer has it
} Value;

static Value *new_value(Arena *arena, uint32_t element_count) {
  Value *value = ARENA_NEW(arena, Value, 1);
  *value = (Value){.elements = ARENA_NEW(arena, Value *, element_count), .element_count = element_count};
  return value;
}

static Value *unless_empty(Value *tuple) {
  for (uint32_t i = 0; i < tuple->element_count; i++)
    if (tuple->elements[i])
      return tuple;
  return nullptr;
}

static Value *fresh_value(Arena *arena, const Shape *shape) {
  if (!is_tuple(shape))
    return shape->kind == SHAPE_BUFFER ? new_value(arena, 0) : nullptr;
  Value *tuple = new_value(arena, shape->element_count);
  for (uint32_t i = 0; i < tuple->element_count; i++)
    tuple->elements[i] = fresh_value(arena, shape->elements[i]);
  return unless_empty(tuple);
}

static Value *value_at(Check *check, Site site, Value *const *values) {
  uint8_t marks = *marks_at(check, site);
  if (!(marks & HOLDS_BUFFER) || !(marks & SOUND))
    return nullptr;
  const uint32_t *operands = instruction_operands(site.computation, site.instruction);
  if (check->opcode == OP_GET_TUPLE_ELEMENT)
    return values[operands[0]] ? values[operands[0]]->elements[integer_or(check, "index", 0)] : nullptr;
  if (check->opcode != OP_TUPLE)
    return fresh_value(&check->lasting, shape_at(check, site));
  Value *tuple = new_value(&check->lasting, operand_count(check));
  for (uint32_t i = 0; i < tuple->element_count; i++)
    tuple->elements[i] = values[operands[i]];
  return unless_empty(tuple);
}

// Sets `rival` where a buffer has a writer already. Each node is entered once, however many write it.
static void write_buffers(Check *check, Value *value, uint32_t operand, const Instruction **rival) {
  if (!value || (value->writer == check->instruction && value->operand == operand))
    return;
  if (value->writer) {
    *rival = *rival ? *rival : value->writer;
    return;
  }
  value->writer = check->instruction;
  value->operand = operand;
  for (uint32_t i = 0; i < value->element_count; i++)
    write_buffers(check, value->elements[i], operand, rival);
}

// What is handed to a computation counts as written, and so does the state that a loop's body returns.
static bool writes_operands(const Check *check) {
  if (check->opcode == OP_TUPLE)
    return site_root(check->computation).instruction == check->instruction &&
           facts_of(check, check->computation)->loop_count;
  return check->opcode == OP_CUSTOM_CALL || check->opcode == OP_CALL || check->opcode == OP_WHILE ||
         check->opcode == OP_DYNAMIC_UPDATE_SLICE;
}

void buffers_check_writers(Check *check, const Computation *computation) {
  Value **values = ARENA_NEW(&check->lasting, Value *, computation->instruction_count);
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    check_focus(check, computation, instruction);
    values[i] = value_at(check, focus_site(check), values);
    const uint32_t *operands = instruction_operands(computation, instruction);
    const Instruction *rival = nullptr;
    for (uint32_t k = 0; writes_operands(check) && k < instruction->operand_count; k++)
      write_buffers(check, values[operands[k]], operands[k], &rival);
    if (rival)
      check_report(check, "writers of a buffer: expected one, found this one after %s",
                   described(check, (Site){computation, rival}));
  }
}
