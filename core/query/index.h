// What queries work out about a module, each part when it is first needed. The graph itself is not copied.
#pragma once

#include "cost/sizes.h"
#include "cost/uses.h"
#include "graph/field.h"
#include "graph/source.h"

typedef struct {
  Site site;
  uint32_t branch; // of a conditional: which one the computation is
} Caller;

typedef struct {
  Caller *items;
  uint32_t count;
} Callers;

typedef struct {
  const Module *module;
  const ComputationUse *uses;
  Users *users;               // by computation
  bool *has_opcode;           // by opcode_id
  Callers *callers;           // by computation
  uint8_t *synchrony;         // by the id of a backend_config
  const SourcePlace **places; // by the id of a metadata attribute
  SourceTables tables;
  Sizes sizes;
  Arena arena;
  Arena scratch; // any function here may reset it
} Index;

void index_open(Index *index, const Module *module);
void index_close(Index *index);

// `chosen` is by opcode_id.
bool index_has_any_opcode(Index *index, const bool *chosen);
Users index_users(Index *index, const Computation *computation);
// In line order, once for each time that an instruction names the computation.
Callers index_callers(Index *index, const Computation *computation);
const SourcePlace *index_place(Index *index, Site site);
// `file:line`, or nothing, in the scratch arena.
Span index_source(Index *index, Site site);

// The attribute in which a dotted path starts; null when there is none.
const Attribute *path_attribute(AttributeList attributes, Span path);
// The field at that path, in the scratch arena; null when there is none. Keys may have dots of their own, and
// the items of a list count from 0.
const Field *index_field(Index *index, const Attribute *attribute, Span path);

// Whether the operation starts asynchronously, in any spelling.
bool index_is_async(Index *index, Site site);
