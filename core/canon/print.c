#include "canon/print.h"

constexpr int FLUSH_SIZE = 64 << 10;

// A computation as one call site sees it: its line order counts, or it doesn't.
typedef struct {
  uint32_t index;
  bool ordered;
} Use;

typedef struct {
  Use use;
  uint32_t next; // the canonical number of the next instruction whose callees may be unprinted
} Visit;

typedef struct {
  const Canon *canon;
  Text *out;
  void (*flush)(void *, Text *);
  void *context;
  DigestMap printed; // from what a use is known by to its place in `titles`
  VECTOR(Span) titles;
  Arena lasting, per_computation, per_instruction;
  IndexVector callees, pending;
  // Of the computation being printed:
  const Computation *computation;
  const ComputationForm *form;
  Span *stems; // by instruction; set once it is printed
} Printer;

// Equal computations are printed once, since a callee stands for its summary.
static Digest identity(const Canon *canon, Use use) {
  const ComputationSummary *summary = &canon->summaries.items[use.index];
  Digest digest = digest_pair(summary->graph,
                              digest_pair(summary->callee_order, use.ordered ? summary->order : (Digest){}));
  for (uint32_t i = 0; i < summary->id_count; i++)
    digest = digest_with(digest, canon->id_numbers[summary->ids[i]]);
  return digest;
}

static Use use_by(const Printer *printer, const Instruction *caller, uint32_t callee) {
  return (Use){callee, printer->canon->module->scheduled && instruction_opcode(caller) != OP_FUSION};
}

static void show_ids(Printer *printer, Field *field) {
  if (field->kind == FIELD_ID) {
    Text number = {};
    text_add_integer(&number, (int64_t)printer->canon->id_numbers[field->id] + 1);
    field->text = arena_copy_span(&printer->per_instruction, text_span(&number));
    VECTOR_FREE(number);
  }
  for (uint32_t i = 0; i < field->child_count; i++)
    show_ids(printer, &field->children[i]);
}

static void print_value(Printer *printer, Field *field) {
  if (!field)
    return;
  show_ids(printer, field);
  field_print(printer->out, field);
}

// What a rule has left of the name, or else `otherwise`.
static Span stem_of(Printer *printer, const Field *fields, Span otherwise, Arena *arena) {
  Field *name = field_child(fields, SPAN("name"));
  if (!name)
    return otherwise;
  show_ids(printer, name);
  return arena_copy_span(arena, name->text);
}

static void print_callees(Printer *printer, const Instruction *caller, const Attribute *attribute) {
  bool listed = attribute->callee_count != 1 || span_ends_with(attribute->key, "computations");
  text_add(printer->out, listed ? "{" : "");
  for (uint32_t i = 0; i < attribute->callee_count; i++) {
    text_add(printer->out, i ? ", " : "");
    uint32_t place = digest_map_get(&printer->printed,
                                    identity(printer->canon, use_by(printer, caller, attribute->callees[i])));
    text_append(printer->out, printer->titles.items[place]);
  }
  text_add(printer->out, listed ? "}" : "");
}

static void print_attributes(Printer *printer, const Field *fields, const Instruction *instruction,
                             const Field *content) {
  for (uint32_t i = 0; i < fields->child_count; i++) {
    Field *field = &fields->children[i];
    if (field == content || span_is(field->key, "name") || (instruction && span_is(field->key, "shape")))
      continue;
    text_add(printer->out, ", ");
    text_append(printer->out, field->key);
    text_add(printer->out, "=");
    const Attribute *attribute =
        instruction && instruction->calls
            ? attribute_named(instruction_attributes(printer->computation, instruction), field->key)
            : nullptr;
    if (attribute && attribute->calls)
      print_callees(printer, instruction, attribute);
    else
      print_value(printer, field);
  }
}

static void print_name(Printer *printer, const char *before, uint32_t index) {
  text_add(printer->out, before);
  text_append(printer->out, printer->stems[index]);
  text_add(printer->out, ".");
  text_add_integer(printer->out, printer->form->number[index]);
}

static void print_controls(Printer *printer, const Instruction *instruction) {
  uint32_t *numbers = ARENA_NEW(&printer->per_instruction, uint32_t, instruction->control_count);
  for (uint32_t k = 0; k < instruction->control_count; k++)
    numbers[k] = printer->form->number[instruction_controls(printer->computation, instruction)[k]];
  qsort(numbers, instruction->control_count, sizeof *numbers, compare_indices);
  for (uint32_t k = 0; k < instruction->control_count; k++)
    print_name(printer, k ? ", %" : ", control-predecessors={%", printer->form->walk[numbers[k]]);
  text_add(printer->out, "}");
}

static void print_instruction(Printer *printer, uint32_t index) {
  const Computation *computation = printer->computation;
  const Instruction *instruction = &computation->instructions[index];
  Opcode opcode = instruction_opcode(instruction);
  Span opcode_name = instruction_opcode_name(printer->canon->module, instruction);
  arena_reset(&printer->per_instruction);
  Field fields =
      rule_run_instruction_fields(printer->canon->run, &printer->per_instruction, computation, instruction);
  printer->stems[index] = stem_of(printer, &fields, opcode_name, &printer->per_computation);

  print_name(printer, index == computation->root ? "  ROOT %" : "  %", index);
  text_add(printer->out, " = ");
  print_value(printer, field_child(&fields, SPAN("shape")));
  text_add(printer->out, " ");
  text_append(printer->out, opcode_name);
  text_add(printer->out, "(");
  Field *content = opcode == OP_CONSTANT || opcode == OP_PARAMETER
                       ? field_child(&fields, instruction_attributes(computation, instruction).items[0]->key)
                       : nullptr;
  print_value(printer, content);
  for (uint32_t k = 0; k < instruction->operand_count; k++)
    print_name(printer, k ? ", %" : "%", instruction_operands(computation, instruction)[k]);
  text_add(printer->out, ")");
  print_attributes(printer, &fields, instruction, content);
  if (instruction->control_count)
    print_controls(printer, instruction);
  text_add(printer->out, "\n");
  if (printer->out->count > FLUSH_SIZE)
    printer->flush(printer->context, printer->out);
}

// Prints an instruction after whatever it names that has no line yet: in a schedule, get-tuple-elements.
static void print_with_inputs(Printer *printer, uint32_t index) {
  IndexVector *pending = &printer->pending;
  const uint32_t *number = printer->form->number, *walk = printer->form->walk;
  VECTOR_PUSH(*pending, number[index]);
  while (pending->count) {
    uint32_t top = walk[VECTOR_LAST(*pending)];
    const Instruction *instruction = &printer->computation->instructions[top];
    const uint32_t *links = instruction_operands(printer->computation, instruction);
    size_t before = pending->count;
    for (uint32_t k = 0;
         !printer->stems[top].data && k < instruction->operand_count + instruction->control_count; k++)
      if (!printer->stems[links[k]].data)
        VECTOR_PUSH(*pending, number[links[k]]);
    qsort(pending->items + before, pending->count - before, sizeof *pending->items, compare_indices);
    if (pending->count > before)
      continue;
    pending->count--;
    if (!printer->stems[top].data)
      print_instruction(printer, top);
  }
}

static void print_computation(Printer *printer, Use use, bool is_entry) {
  const Computation *computation = printer->computation =
      module_computation(printer->canon->module, use.index);
  printer->form = &printer->canon->forms.items[use.index];
  arena_reset(&printer->per_computation);
  printer->stems = ARENA_NEW(&printer->per_computation, Span, computation->instruction_count);
  Field fields = rule_run_computation_fields(printer->canon->run, &printer->per_computation, computation);

  text_add(printer->out, is_entry ? "\nENTRY " : "\n");
  size_t start = printer->out->count;
  Span stem =
      stem_of(printer, &fields, is_entry ? SPAN("main") : SPAN("computation"), &printer->per_computation);
  text_format(printer->out, "%%%.*s.%zu", SPAN_FORMAT(stem), printer->titles.count);
  // One that nothing calls must not stand for an equal callee, or the text would not show that it is there.
  if (is_entry || printer->canon->summaries.items[use.index].called)
    *digest_map_slot(&printer->printed, identity(printer->canon, use)) = (uint32_t)printer->titles.count;
  VECTOR_PUSH(printer->titles, arena_copy_span(&printer->lasting, (Span){printer->out->items + start,
                                                                         printer->out->count - start}));
  text_add(printer->out, " {\n");
  for (uint32_t i = 0; use.ordered && i < computation->instruction_count; i++)
    if (takes_part_in_schedule(&computation->instructions[i]))
      print_with_inputs(printer, i);
  for (uint32_t number = 0; number < computation->instruction_count; number++)
    print_with_inputs(printer, printer->form->walk[number]);
  text_add(printer->out, "}");
  print_attributes(printer, &fields, nullptr, nullptr);
  text_add(printer->out, "\n");
}

static bool is_printed(const Printer *printer, Use use) {
  return digest_map_get(&printer->printed, identity(printer->canon, use)) != NO_INDEX;
}

static void print_with_callees(Printer *printer, uint32_t root) {
  const Module *module = printer->canon->module;
  VECTOR(Visit) visits = {};
  VECTOR_PUSH(visits, (Visit){{root, module->scheduled}, 0});
  while (visits.count) {
    Visit *visit = &VECTOR_LAST(visits);
    const Computation *computation = module_computation(module, visit->use.index);
    if (visit->next == 0 && visits.count > 1 && is_printed(printer, visit->use)) {
      visits.count--;
    } else if (visit->next == computation->instruction_count) {
      print_computation(printer, visit->use, --visits.count == 0 && root == module->entry);
    } else {
      const Instruction *caller =
          &computation->instructions[printer->canon->forms.items[visit->use.index].walk[visit->next++]];
      canon_callees(computation, caller, &printer->callees);
      for (size_t i = printer->callees.count; i-- > 0;)
        VECTOR_PUSH(visits, (Visit){use_by(printer, caller, printer->callees.items[i]), 0});
    }
  }
  VECTOR_FREE(visits);
}

void canon_print(const Canon *canon, Text *out, void (*flush)(void *context, Text *out), void *context) {
  Printer printer = {.canon = canon, .out = out, .flush = flush, .context = context};
  Field header = canon_header_fields(canon, &printer.lasting);
  text_add(out, "HloModule ");
  text_append(out, stem_of(&printer, &header, SPAN("module"), &printer.lasting));
  print_attributes(&printer, &header, nullptr, nullptr);
  text_add(out, "\n");
  for (size_t i = 0; i < canon->roots.count; i++)
    print_with_callees(&printer, canon->roots.items[i]);
  flush(context, out);

  digest_map_free(&printer.printed);
  VECTOR_FREE(printer.titles);
  VECTOR_FREE(printer.callees);
  VECTOR_FREE(printer.pending);
  arena_free(&printer.lasting);
  arena_free(&printer.per_computation);
  arena_free(&printer.per_instruction);
}
