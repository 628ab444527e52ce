// From many edits to a few entries: repeats are counted, consequences go under their cause, and what matters
// most comes first.
#pragma once

#include "cost/sizes.h"
#include "match/match.h"

// A reader should see higher ranks sooner. The highest are what a user sets directly.
typedef enum {
  RANK_PLUMBING,
  RANK_LAYOUT,
  RANK_ARITHMETIC,
  RANK_VALUE, // another opcode, constant or other field
  RANK_HEAVY,
  RANK_HEAVY_WORK, // a heavy instruction comes or goes
  RANK_NOVEL,      // an opcode or element type that the other module lacks
  RANK_REPLACED,   // a novel opcode in the very place of the old one
  RANK_COLLECTIVE,
  RANK_NOVEL_COST, // novel, and heavy or a collective
  RANK_LOST_OVERLAP,
  RANK_PARAMETER,
  RANK_HEADER,
} Rank;

// What an edit is like, in terms that do not depend on where it is.
typedef struct {
  uint64_t signature;  // equal for repeats of one edit
  uint64_t resizing;   // a key of how its shape or else its sharding changes, such as f32 to bf16; or 0
  uint64_t paths;      // a key of its opcode and the names of the other fields that change; 0 for none
  uint64_t novel_type; // a key of a type that the other module lacks, if the edit brings nothing else; or 0
  bool regrouped;      // it adds or removes only work that the other module does in other fusions
  bool reshaped;       // its shape differs
  bool plumbing;       // it only passes values around differently, because something else changed
  bool derived;        // a header field that only restates the entry's parameters and results
  bool original;       // no other edit can account for it
  bool communicates;   // it adds or removes a collective
  Rank rank;
} Character;

// Edits with one signature. They are chained through Entries.next.
typedef struct {
  uint32_t first, last, count;
  uint32_t parent; // the entry that it is listed under; NO_INDEX at the top
  Rank rank;       // the highest among it and its followers
  uint32_t reach;  // how many instructions it and its followers cover
  double bytes;    // in the results of those that come, go or change shape
} Entry;

typedef struct {
  Match *match;
  Character *characters; // by edit
  uint32_t *next;        // likewise
  VECTOR(Entry) list;    // those at the top, most important first; then the followers, by parent
  size_t top_count;
  Sizes sizes;
} Entries;

// Fills a zeroed value. It may call fail().
void entries_fold(Entries *entries, Match *match);
void entries_free(Entries *entries);

// The instruction whose metadata says best where the edit comes from. Constants, for one, have none.
typedef struct {
  Version *version;
  const Computation *computation;
  const Instruction *instruction; // null for the header
} Witness;

Witness edit_witness(const Edit *edit);

// The steps of entries_fold(), and what they share.
Character edit_character(Match *match, const Edit *edit);
void entries_trace_causes(Entries *entries);
void entries_mark_regrouping(Entries *entries);
// Whether the instruction's shape is chosen to suit its user, rather than given by its operands.
bool entries_suits_user(const Entries *entries, const Half *half, uint32_t index);
uint32_t entries_first_cause(Entries *entries, uint32_t edit);
