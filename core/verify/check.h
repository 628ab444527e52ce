// What a rule sees: the instruction in focus, and what is known of the module so far.
// A rule reports through fail(), which ends that rule alone, so it allocates only from the check's arenas.
#pragma once

#include <inttypes.h>

#include "base/failure.h"
#include "graph/site.h"
#include "graph/value.h"
#include "verify/verify.h"

#define REQUIRE(condition, ...) (__builtin_expect(!(condition), 0) ? fail(__VA_ARGS__) : (void)0)

// Marks of an instruction.
enum {
  HOLDS_BUFFER = 1, // its shape does, at any depth
  HOLDS_UNKNOWN_TYPE = 2,
  SOUND = 4,     // its operation's rule held
  CARRIED = 8,   // its value goes into a loop's state
  FINISHED = 16, // a done ends its async chain
};

// What is known of one computation.
typedef struct {
  const Shape **shapes; // of its instructions, inferred where omitted; null where that failed
  uint8_t *marks;
  const Shape *parameters, *result; // a tuple and the root's shape; null when they are not known
  const Instruction *first_parameter;
  Span thread;
  bool thread_imposed;      // by an async-start
  Site fusion, start, loop; // one caller of each kind; `loop` has it as its body
  uint32_t start_count, loop_count;
  bool called, root_carried;
  // Shorthand's computation is made from the steps that follow its start directly. `detoured` says that
  // the chain has others, and `incomplete` that one of those binds more.
  bool detoured, incomplete;
  size_t errors_superseded; // those found in it before this many were found at all
  bool has_buffers, has_async;
  Digest structure; // see structure.h
} Facts;

typedef struct KeyFacts KeyFacts;

typedef struct {
  const Module *module;
  VerifyOptions options; // the counts are at least 1
  Verification *verification;
  Facts *facts;            // by computation
  const void **values;     // by Attribute.id: what its reader made of it
  VECTOR(KeyFacts *) keys; // by Attribute.key_id
  DigestMap shape_marks, novelties;
  DigestMap chains; // from an async-update to its place in `chain_starts`
  VECTOR(Site) chain_starts;
  Users users;     // of the computation whose starts are being paired
  DigestMap tally; // for one rule at a time, which clears it first
  VECTOR(Site) host_transfers;
  Site first_all_reduce;
  uint32_t structures_known; // for so many computations
  Arena lasting, scratch;    // the scratch one is reset with the focus
  Text message, text;

  // The focus:
  const Computation *computation;
  const Instruction *instruction;
  Opcode opcode;
  AttributeList attributes;
  const Shape *declared; // null when omitted
  VECTOR(const Shape *) operands;
  Arena *arena; // for shapes that a rule builds
} Check;

// Either may be null: no instruction is the computation itself, and no computation is the header.
void check_focus(Check *check, const Computation *computation, const Instruction *instruction);
// Runs a rule, and records its failure as an error of the focus. True when it held.
bool check_run(Check *check, void (*rule)(Check *));
[[gnu::format(printf, 2, 3)]] void check_report(Check *check, const char *format, ...);
void check_note_novelty(Check *check, const char *kind, Span name);
// Ends a rule without an error, because it depends on something that has been reported.
[[noreturn]] void check_give_up();

static inline Facts *facts_of(const Check *check, const Computation *computation) {
  return &check->facts[computation->index];
}

static inline uint8_t *marks_at(const Check *check, Site site) {
  return &facts_of(check, site.computation)->marks[instruction_index(site.computation, site.instruction)];
}

static inline const Shape *shape_at(const Check *check, Site site) {
  return facts_of(check, site.computation)->shapes[instruction_index(site.computation, site.instruction)];
}

static inline Site focus_site(const Check *check) {
  return (Site){check->computation, check->instruction};
}

static inline const char *opcode_name_at(const Check *check, Site site) {
  return instruction_opcode_name(check->module, site.instruction).data;
}

static inline const Attribute *attribute_at(Site site, const char *key) {
  return instruction_attribute(site.computation, site.instruction, key);
}

static inline uint32_t operand_count(const Check *check) {
  return (uint32_t)check->operands.count;
}

static inline const Shape *operand_shape(const Check *check, uint32_t position) {
  return check->operands.items[position];
}

// Adds one to a key's count in the tally, and gives the new count.
uint32_t check_tally(Check *check, Digest key);

static inline Digest number_key(int64_t number) {
  return digest_with((Digest){}, (uint64_t)number);
}

// Formats a part of a message. It lasts as long as the focus.
[[gnu::format(printf, 2, 3)]] const char *phrase(Check *check, const char *format, ...);
// `the add %sum`
const char *described(Check *check, Site site);
