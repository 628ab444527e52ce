// Calling a binding's Lua function, once for each distinct question.
#pragma once

#include "graph/graph.h"
#include "rules/rule_set.h"

// What a field belongs to. Without an instruction it is the computation's, and without that the header's.
typedef struct {
  const Module *module;
  const Computation *computation;
  const Instruction *instruction;
} Subject;

typedef enum { RESULT_KEEP, RESULT_TEXT, RESULT_BARE, RESULT_ABSENT } ResultKind;

struct ScriptResult {
  ResultKind kind;
  Span text, note;
  Span pool; // of the ids, which are the items
  // From an instruction function: each key, then its new value, whose data is null to remove it.
  Spans items;
};

// Lua's native.hlo.ABSENT is this object's address.
extern const char script_absent;

// The result lives in the arena. A script that goes wrong calls fail().
ScriptResult script_rewrite(RuleSet *rules, uint32_t binding, Span value, Subject subject, Arena *arena);
ScriptResult script_instruction(RuleSet *rules, uint32_t binding, AttributeList attributes, Subject subject,
                                Arena *arena);
