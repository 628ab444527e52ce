// Which instructions a query means. docs/assertions.md describes each test.
#pragma once

#include <lua.h>

#include "query/index.h"

// Any of them will do. With none, the test is not made.
typedef struct {
  const Span *items;
  uint32_t count;
} Globs;

typedef enum { EITHER, MUST_BE, MUST_NOT_BE } Demand;

typedef struct {
  Span path;
  Globs values;
} FieldTest;

typedef struct {
  const struct Selector *items;
  uint32_t count;
} Selectors;

typedef struct Selector {
  const bool *opcodes;    // by opcode_id; null for any
  bool hopeless;          // the module has none of those opcodes
  bool any_call, matmuls; // which custom calls match, beside those that start one of these collectives
  Demand in_loop, in_fusion, in_entry, async;
  bool tests_size;
  double min_bytes, max_bytes, min_elements, max_elements;
  Globs dtype, operand_dtype, shape, target, name, op_name, source;
  const FieldTest *fields;
  uint32_t field_count;
  Selectors operands; // by position
  Selectors operand;  // some operand matches one of them
  Selectors unless;
} Selector;

// Reads the table on top of the stack, which lua/query/selector.lua has checked, into the arena.
Selector selector_read(lua_State *lua, Index *index, Arena *arena);

constexpr int RECENT_ANSWERS = 512;

// A test and its subject are each known by their address.
typedef struct {
  const void *test, *subject;
  bool answer;
} Answer;

// One search. Start it with `index` alone.
typedef struct {
  Index *index;
  DigestMap answers;             // of tests whose subjects many instructions share
  Answer recent[RECENT_ANSWERS]; // of tests that are too quick to be worth a place in the map
  Site shapeless;                // an instruction whose omitted shape a test needed
  Site lost;                     // an operand that could not be followed to its end
  uint32_t forks;                // how many the trail at hand has passed
} Search;

bool selector_matches(Search *search, const Selector *selector, Site site);
// The first instruction that matches, from this one on; NO_INDEX when there is none.
uint32_t selector_next(Search *search, const Selector *selector, const Computation *computation,
                       uint32_t from);

void search_free(Search *search);

// A leaf of a shape against a pattern, which decides whether the layout counts.
bool array_matches(Span pattern, Span text_with_layout);
