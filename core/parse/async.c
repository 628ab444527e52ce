// One form for async operations. `fusion-start(x), kind=kLoop, calls=f` becomes an async-start that calls a
// computation of parameters and that fusion, and only the start of a chain names the computation.
#include "base/failure.h"
#include "graph/value.h"
#include "parse/builder.h"

SpelledOpcode async_shorthand(Parser *parser, Span name) {
  static const struct {
    const char *suffix;
    Opcode opcode;
  } parts[] = {{"-start", OP_ASYNC_START}, {"-update", OP_ASYNC_UPDATE}, {"-done", OP_ASYNC_DONE}};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (!span_ends_with(name, parts[i].suffix))
      continue;
    Opcode wrapped = opcode_named((Span){name.data, name.size - strlen(parts[i].suffix)});
    if (opcode_has(wrapped, TRAIT_ASYNC_START | TRAIT_ASYNC_DONE) || wrapped == OP_CONSTANT ||
        wrapped == OP_PARAMETER)
      scanner_fail(&parser->scanner, parser->scanner.here, "'%s' cannot be made asynchronous with %s",
                   opcode_table[wrapped].name.data, parts[i].suffix);
    if (wrapped != OP_UNKNOWN)
      return (SpelledOpcode){parts[i].opcode, wrapped};
  }
  return (SpelledOpcode){OP_UNKNOWN, NOT_WRAPPED};
}

static bool stays_on_start(const Attribute *attribute, Opcode wrapped) {
  if (span_is(attribute->key, "output_to_operand_aliasing"))
    return wrapped != OP_CUSTOM_CALL && wrapped != OP_FUSION; // these have it themselves
  static const char *const keys[] = {"async_execution_thread",
                                     "async_group_id",
                                     "sharding",
                                     "frontend_attributes",
                                     "statistics",
                                     "origin",
                                     "metadata",
                                     "backend_config"};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (span_is(attribute->key, keys[i]))
      return true;
  return false;
}

static void split_attributes(Parser *parser, Shorthand *shorthand) {
  size_t first = parser->builder->settled_attributes;
  AttributeVector *all = &parser->builder->attributes;
  const Attribute **wrapped = ARENA_NEW(parser->pool, const Attribute *, all->count - first);
  size_t kept = first;
  for (size_t i = first; i < all->count; i++) {
    if (stays_on_start(all->items[i], shorthand->wrapped))
      all->items[kept++] = all->items[i];
    else
      wrapped[shorthand->attributes.count++] = all->items[i];
  }
  all->count = kept;
  shorthand->attributes.items = wrapped;

  Attribute *calls = attribute_new(parser, parser->pool, key_named(parser, SPAN("calls")),
                                   opcode_table[shorthand->wrapped].name);
  calls->calls = true;
  calls->callee_count = 1;
  calls->callees = shorthand->callee = ARENA_NEW(parser->pool, uint32_t, 1);
  builder_push_attribute(parser->builder, calls);
}

void async_note_shorthand(Parser *parser, SpelledOpcode opcode) {
  Shorthand shorthand = {.index = (uint32_t)parser->builder->instructions.count, .wrapped = opcode.wrapped};
  if (opcode.id == OP_ASYNC_START)
    split_attributes(parser, &shorthand);
  VECTOR_PUSH(parser->builder->shorthands, shorthand);
}

// For each instruction: the start of its chain, the chain's next step, and the opcode that shorthand gave it.
typedef struct {
  uint32_t start, next;
  uint16_t wrapped;
} ChainStep;

static ChainStep *trace_chains(Parser *parser, const Computation *computation) {
  Builder *builder = parser->builder;
  arena_reset(&parser->scratch);
  ChainStep *steps = ARENA_NEW(&parser->scratch, ChainStep, computation->instruction_count);
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    Opcode opcode = instruction_opcode(instruction);
    steps[i] = (ChainStep){opcode == OP_ASYNC_START ? i : NO_INDEX, NO_INDEX, NOT_WRAPPED};
    if ((opcode != OP_ASYNC_UPDATE && opcode != OP_ASYNC_DONE) || instruction->operand_count == 0)
      continue;
    uint32_t previous = instruction_operands(computation, instruction)[0];
    steps[i].start = steps[previous].start;
    steps[previous].next = i;
  }
  for (size_t i = 0; i < builder->shorthands.count; i++)
    steps[builder->shorthands.items[i].index].wrapped = builder->shorthands.items[i].wrapped;
  return steps;
}

// The result may be bound late: the last step of the chain has the whole of it.
static const Shape *wrapped_shape(const Instruction *last) {
  if (instruction_opcode(last) == OP_ASYNC_DONE)
    return last->shape;
  return last->shape->kind == SHAPE_TUPLE && last->shape->element_count >= 2 ? last->shape->elements[1]
                                                                             : &omitted_shape;
}

static AttributeList thread_of(Parser *parser, const Computation *caller, const Instruction *start) {
  const Attribute *thread = instruction_attribute(caller, start, "async_execution_thread");
  if (!thread)
    return (AttributeList){};
  Arena *arena = &parser->module->arena;
  thread = attribute_new(parser, arena, key_named(parser, SPAN("execution_thread")), thread->value);
  return (AttributeList){arena_copy(arena, (const void *)&thread, sizeof(Attribute *)), 1};
}

static void build_wrapped(Parser *parser, const Computation *caller, const ChainStep *steps,
                          Shorthand shorthand) {
  const Instruction *start = &caller->instructions[shorthand.index], *last = start;
  Instruction root = {.line = start->line, .column = start->column, .opcode_id = shorthand.wrapped};
  builder_open(parser, (Span){}, start->line);
  Builder *builder = parser->builder;
  for (uint32_t step = shorthand.index; step != NO_INDEX; step = steps[step].next) {
    last = &caller->instructions[step];
    // An update's further operands are bound late too.
    for (uint32_t k = last == start ? 0 : 1; k < last->operand_count; k++) {
      root.shape = instruction_operand(caller, last, k)->shape;
      uint32_t parameter = builder_add_parameter(parser, root, root.operand_count++, (Span){});
      builder_push_link(builder, parameter);
    }
  }
  root.shape = wrapped_shape(last);
  for (uint32_t i = 0; i < shorthand.attributes.count; i++)
    builder_push_attribute(builder, shorthand.attributes.items[i]);
  builder_add_implied(parser, root, (Span){});
  *shorthand.callee = builder_close(parser, thread_of(parser, caller, start), false);
}

static bool repeats(const Attribute *attribute, AttributeList on_start) {
  const Attribute *original = attribute_named(on_start, attribute->key);
  if (!original)
    return false;
  if (span_is(attribute->key, "calls"))
    return attribute->callee_count == 1 && original->callee_count == 1 &&
           *attribute->callees == *original->callees;
  return span_is(attribute->key, "async_execution_thread") && span_equal(attribute->value, original->value);
}

static void remove_repeats(Builder *builder, Instruction *later, AttributeList on_start) {
  const Attribute **attributes = builder->attributes.items + later->first_attribute;
  uint8_t kept = 0;
  later->calls = false;
  for (uint32_t i = 0; i < later->attribute_count; i++) {
    if (!repeats(attributes[i], on_start)) {
      later->calls |= attributes[i]->calls;
      attributes[kept++] = attributes[i];
    }
  }
  later->attribute_count = kept;
}

static uint16_t started_opcode(const Parser *parser, const Computation *caller, const ChainStep *steps,
                               uint32_t start) {
  if (steps[start].wrapped != NOT_WRAPPED)
    return steps[start].wrapped;
  const Attribute *calls = instruction_attribute(caller, &caller->instructions[start], "calls");
  Opcode root = calls && calls->callee_count ? parser->root_opcodes.items[*calls->callees] : OP_UNKNOWN;
  return root == OP_UNKNOWN ? NOT_WRAPPED : root;
}

void async_settle(Parser *parser) {
  Builder *builder = parser->builder;
  Computation computation = builder_view(builder);
  const ChainStep *steps = trace_chains(parser, &computation);
  for (size_t i = 0; i < builder->shorthands.count; i++)
    if (builder->shorthands.items[i].callee)
      build_wrapped(parser, &computation, steps, builder->shorthands.items[i]);
  for (uint32_t i = 0; i < computation.instruction_count; i++) {
    if (steps[i].start == NO_INDEX || steps[i].start == i)
      continue;
    Instruction *later = &builder->instructions.items[i];
    uint16_t started = started_opcode(parser, &computation, steps, steps[i].start);
    if (steps[i].wrapped != NOT_WRAPPED && started != NOT_WRAPPED && steps[i].wrapped != started)
      fail("%s:%u:%u: this goes on with an asynchronous %s, but %s was started", parser->scanner.name,
           later->line, later->column, opcode_table[steps[i].wrapped].name.data,
           opcode_table[started].name.data);
    remove_repeats(builder, later,
                   instruction_attributes(&computation, &computation.instructions[steps[i].start]));
  }
}
