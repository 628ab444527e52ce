// What the files behind apply.h share.
#pragma once

#include "rules/apply.h"
#include "rules/scripts.h"

// What an attribute came to when the bindings in `active` applied.
typedef struct {
  Digest digest; // zero when it is absent
  uint64_t active;
  uint32_t first_id, id_count;         // in `id_values`
  uint32_t first_unseen, unseen_count; // in `masks`
  bool ready;
  // It has no effects, so the digest is all there is to it:
  bool constant;      // anywhere
  uint16_t opcode_id; // or with the opcode that is one less than this,
  const Shape *shape; // and with this shape unless it is null
} AttributeMemo;

// Whether any binding with conditions can apply to an opcode.
typedef enum { NOT_ASKED, RULED_OUT, BY_SHAPE, POSSIBLE } Chance;

// What the rules hold for one key of an instruction.
typedef struct {
  bool ready, always_dropped;
  PathNodes nodes;
  const uint32_t *conditional; // the bindings at or below it with conditions on anything else
  uint32_t conditional_count;
  uint8_t by_opcode[OP_UNKNOWN]; // a Chance
} KeyPlan;

struct RuleMemory {
  Arena arena;
  KeyPlan name_plan, shape_plan;
  VECTOR(KeyPlan) plans;       // by key id
  VECTOR(AttributeMemo) memos; // by attribute id
  VECTOR(Digest) opcode_digests;
  VECTOR(Digest) plain_opcodes; // the same, or zero where a rule looks at more than attributes
  VECTOR(Digest) id_values;     // as rule_run_id() takes them
  IndexVector masks;            // bindings with `unseen`
};

// A renumbered value.
typedef struct {
  Digest value;
  uint32_t first_computation; // where it entered its pool
} PoolEntry;

struct RuleRun {
  RuleSet *rules;
  const Module *module;
  RuleMemory *memory;
  bool owns_memory;
  Arena arena, scratch;
  bool drops_computation_names;

  DigestMap ids;
  VECTOR(PoolEntry) entries; // by id
  uint64_t *unseen_counts;   // by binding
  IndexVector unseen;        // the bindings with `unseen` that took effect, not yet counted
  DigestMap noted;
  VECTOR(Span) notes;
  uint32_t renumbered; // counts the values that became ids
  bool is_particular;  // a result depended on what is in a pool, or came with a note
  bool missed_known;   // a value was not in the pool that it had to be in
  IndexVector held;    // the ids of the instruction that is being digested
  IndexVector collected;
  Text text;
};

// False when its conditions rule out every instruction of this opcode.
bool binding_allows_opcode(const Binding *binding, Span opcode);
// Whether its conditions depend on more than the value of this attribute.
bool binding_looks_beside(const Binding *binding, Span key);
// Whether they depend on more than the instruction's opcode and shape.
bool binding_looks_past_shape(const Binding *binding);
bool binding_applies(RuleRun *run, const Binding *binding, Subject subject, Arena *arena);

// The id of a pool and a value, given as one digest. A new one enters its pool here.
uint32_t rule_run_id(RuleRun *run, Digest value, Subject subject);
// Runs the bindings at and below `nodes` on a field. False when it then counts as absent.
bool rule_run_field(RuleRun *run, Field *field, PathNodes nodes, Subject subject, Arena *arena);

// A field before rules.
Field attribute_field(Arena *arena, const Attribute *attribute);
Field verbatim_field(Span key, Span text);
