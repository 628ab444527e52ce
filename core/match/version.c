#include "match/version.h"

#include "graph/site.h"

static Weight opcode_weight(Opcode opcode) {
  if (opcode_has(opcode, TRAIT_COLLECTIVE) || opcode == OP_SEND || opcode == OP_RECV)
    return WEIGHT_COLLECTIVE;
  switch (opcode) {
  case OP_DOT:
  case OP_DOT_GENERAL:
  case OP_RAGGED_DOT:
  case OP_SCALED_DOT:
  case OP_CONVOLUTION:
  case OP_CUSTOM_CALL:
  case OP_FFT:
  case OP_SORT: return WEIGHT_HEAVY;
  case OP_PARAMETER:
  case OP_TUPLE:
  case OP_GET_TUPLE_ELEMENT:
  case OP_CALL:
  case OP_FUSION: return WEIGHT_PLUMBING;
  case OP_BITCAST:
  case OP_BROADCAST:
  case OP_CONVERT:
  case OP_COPY:
  case OP_REDUCE_PRECISION:
  case OP_RESHAPE:
  case OP_TRANSPOSE: return WEIGHT_LAYOUT;
  default: return WEIGHT_ARITHMETIC;
  }
}

const IndexVector *version_callees(Version *version, const Computation *computation,
                                   const Instruction *instruction) {
  version->callees.count = 0;
  if (instruction->calls)
    canon_callees(computation, instruction, &version->callees);
  return &version->callees;
}

Weight version_weight(Version *version, const Computation *computation, const Instruction *instruction) {
  Weight weight = opcode_weight(instruction_opcode(instruction));
  const IndexVector *callees = version_callees(version, computation, instruction);
  for (size_t i = 0; i < callees->count; i++)
    if (version->sketches[callees->items[i]].weight > weight)
      weight = version->sketches[callees->items[i]].weight;
  return weight;
}

Opcode version_principal(Version *version, const Computation *computation, const Instruction *instruction) {
  const IndexVector *callees = version_callees(version, computation, instruction);
  Opcode opcode = instruction_opcode(instruction);
  return callees->count && passes_operands_as_parameters(opcode)
             ? version->sketches[callees->items[0]].principal
             : opcode;
}

static Sketch sketch(Version *version, const Computation *computation) {
  Sketch result = {};
  const Digest *own = version->canon->forms.items[computation->index].own;
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    Opcode opcode = instruction_opcode(instruction);
    Weight weight = version_weight(version, computation, instruction);
    result.weight = weight > result.weight ? weight : result.weight;
    version->has_opcode[opcode] = version->has_type[instruction->shape->type] = true;
    if (opcode != OP_PARAMETER) {
      result.opcodes |= 1ULL << (opcode % 64);
      result.digests |= 1ULL << (own[i].low % 64);
    }
  }
  return result;
}

void version_start(Version *version, const Dump *dump) {
  const Module *module = version->module = &dump->module;
  version->canon = &dump->canon;
  version->tables = source_tables_read(module, &version->arena);
  version->hints = ARENA_NEW(&version->arena, Hint, module->attribute_count);
  version->access = ARENA_NEW(&version->arena, Access, module->computations.count);
  version->sketches = ARENA_NEW(&version->arena, Sketch, module->computations.count);
  for (uint32_t i = 0; i < module->computations.count; i++) {
    version->sketches[i] = sketch(version, module_computation(module, i));
    uint32_t *copies = digest_map_slot(&version->copies, version_summary(version, i)->graph);
    *copies = *copies == NO_INDEX ? 1 : *copies + 1;
  }
}

bool version_lacks_opcode(const Version *version, Opcode opcode) {
  return !version->has_opcode[opcode] && opcode_weight(opcode) > WEIGHT_LAYOUT;
}

void version_find_principals(Version *version, const Version *other) {
  for (uint32_t c = 0; c < version->module->computations.count; c++) {
    const Computation *computation = module_computation(version->module, c);
    unsigned best = 2 * WEIGHT_LAYOUT;
    version->sketches[c].principal = OP_UNKNOWN;
    for (uint32_t i = 0; i < computation->instruction_count; i++) {
      Opcode opcode = version_principal(version, computation, &computation->instructions[i]);
      unsigned points = 2 * opcode_weight(opcode) + version_lacks_opcode(other, opcode);
      if (computation->instructions[i].operand_count && opcode != OP_UNKNOWN && points >= best) {
        best = points;
        version->sketches[c].principal = opcode;
      }
    }
  }
}

void version_free(Version *version) {
  digest_map_free(&version->copies);
  VECTOR_FREE(version->callees);
  arena_free(&version->arena);
  arena_free(&version->scratch);
}

uint32_t version_copies(const Version *version, Digest graph) {
  uint32_t copies = digest_map_get(&version->copies, graph);
  return copies == NO_INDEX ? 0 : copies;
}

// A checkout can move, so the folder is left out.
static uint32_t line_key(SourcePlace place) {
  Span file = place.file;
  for (const char *slash; file.size && (slash = memchr(file.data, '/', file.size));)
    file = span_between(slash + 1, span_end(file));
  return file.size ? (uint32_t)key_with(key_of_text(file), (uint64_t)place.line) | 1 : 0;
}

Hint version_hint(Version *version, const Computation *computation, const Instruction *instruction) {
  const Attribute *metadata = instruction_attribute(computation, instruction, "metadata");
  if (!metadata)
    return (Hint){};
  Hint *hint = &version->hints[metadata->id];
  if (!hint->known) {
    SourcePlace place = source_place(&version->tables, &version->scratch, computation, instruction);
    hint->op_name = place.op_name.size ? (uint32_t)key_of_text(place.op_name) | 1 : 0;
    hint->line = line_key(place);
    hint->is_users = place.is_users;
    hint->caller = source_step_out(&version->tables, &place) ? (uint16_t)line_key(place) : 0;
    hint->known = true;
    arena_reset(&version->scratch);
  }
  return *hint;
}

bool version_lacks(const Version *version, const Instruction *instruction) {
  return version_lacks_opcode(version, instruction_opcode(instruction)) ||
         version_lacks_type(version, instruction->shape->type);
}

Indices version_users(Version *version, const Computation *computation, uint32_t index) {
  Users *users = &version->access[computation->index].users;
  if (!users->first)
    *users = computation_users(computation, &version->arena);
  return (Indices){users->users + users->first[index], users->first[index + 1] - users->first[index]};
}

uint32_t parameter_number(const Computation *computation, const Instruction *instruction) {
  if (instruction_opcode(instruction) != OP_PARAMETER)
    return NO_INDEX;
  int64_t number = site_integer((Site){computation, instruction}, "parameter_number");
  return number < 0 ? NO_INDEX : (uint32_t)number;
}

uint32_t version_parameter(Version *version, const Computation *computation, uint32_t number) {
  Access *access = &version->access[computation->index];
  uint32_t count = computation->instruction_count;
  if (!access->parameters) {
    access->parameters = no_indices(&version->arena, count);
    for (uint32_t i = 0; i < count; i++)
      if (parameter_number(computation, &computation->instructions[i]) < count)
        access->parameters[parameter_number(computation, &computation->instructions[i])] = i;
  }
  return number < count ? access->parameters[number] : NO_INDEX;
}
