// What differs between two modules. The steps are: pair computations and instructions (pairing.h), list the
// edits that the pairs leave, and fold those into a few entries (entries.h).
#pragma once

#include "match/field_diff.h"
#include "match/pairing.h"

typedef enum {
  EDIT_MODIFIED,
  EDIT_ADDED, // a connected subgraph
  EDIT_REMOVED,
  EDIT_MOVED,
  EDIT_COMPUTATION, // a computation's own fields; it is at the roots
  EDIT_HEADER,      // has no pairing
} EditKind;

// What differs in a modified instruction.
enum {
  ASPECT_OWN = 1, // opcode, shape or fields
  ASPECT_OPERANDS = 2,
  ASPECT_CONTROLS = 4,
  ASPECT_CALLEES = 8, // it calls another computation, which is not the old one edited
  ASPECT_ROOT = 16,   // it has become the root
  ASPECT_IDS = 32,    // which others share its renumbered values
  ASPECT_ENTRY = 64,  // of a computation in a partial match: only one side marks it ENTRY
};

typedef struct {
  EditKind kind;
  unsigned aspects;
  Pairing *pairing;
  Couple at;             // NO_INDEX on the side that lacks it. In a subgraph, the instruction that says most
  Indices members;       // of a subgraph, in line order
  bool uncalled;         // the subgraph stands for a computation that nothing calls, and has just its root
  bool moved_later;      // of a move
  uint32_t passed;       // an instruction of side b that it has moved past; NO_INDEX for none
  uint32_t lost_overlap; // of an async start: how many instructions ran before its done, where now none does
  Couple done;           // with that, the start's done
  uint32_t cause;        // an edit that this one follows from, or itself
} Edit;

// Partners hold these renumbered values in one place.
typedef struct {
  Couple ids;
  Pairing *pairing;
  uint32_t a;
} IdLink;

typedef struct {
  Version versions[SIDES];
  bool partial;               // the modules may be cut off, and are compared as far as both go
  VECTOR(Pairing *) pairings; // callers first
  VECTOR(Edit) edits;
  VECTOR(IdLink) id_links;
  DigestMap pairing_of;                                // from two computations to their pairing
  size_t work_left;                                    // instructions that further pairings may cover
  size_t compared_computations, compared_instructions; // in a partial match
  const Computation *drifted;                          // of side b, where a partial match gave up; or null
  Buckets buckets;
  Arena arena, scratch;
} Match;

// Fills a zeroed match from two dumps that have graphs and canonical forms. It may call fail().
void match_dumps(Match *match, const Dump *a, const Dump *b, bool partial);
void match_free(Match *match);

// How many of side b's instructions have a partner, or lie in a computation that side a has too.
size_t match_paired_count(Match *match);

// The pairing of the first callees of two partners that differ; null when there is none.
Pairing *match_callee_pairing(const Match *match, const Pairing *pairing, Couple call);

// Visits the fields that differ in a modified instruction, a computation or the header.
void match_field_differences(Match *match, const Edit *edit, FieldVisitor *visit, void *context);

// Visits the renumbered fields of a modified instruction.
void match_renumbered_fields(Match *match, const Edit *edit, FieldVisitor *visit, void *context);

static inline int edit_side(const Edit *edit) {
  return edit->kind == EDIT_REMOVED ? SIDE_A : SIDE_B;
}

static inline Half *edit_half(const Edit *edit) {
  return &edit->pairing->side[edit_side(edit)];
}

static inline uint32_t edit_at(const Edit *edit) {
  return edit->at.at[edit_side(edit)];
}

static inline bool edit_is_subgraph(const Edit *edit) {
  return edit->kind == EDIT_ADDED || edit->kind == EDIT_REMOVED;
}

// The steps of match_dumps().

// The new edit is valid until the next one.
Edit *match_add_edit(Match *match, EditKind kind, Pairing *pairing, Couple at);
// Adds an aspect to the edit of side a's instruction and its partner.
void match_modify(Match *match, Pairing *pairing, uint32_t a, unsigned aspect);
// Adds the edit if any of its fields differ.
void match_compare_fields(Match *match, EditKind kind, Pairing *pairing, Couple at);
Pairing *match_add_pairing(Match *match, Couple computations);
void match_add_uncalled(Match *match, int side, uint32_t computation);
void match_list_edits(Match *match, Pairing *pairing);
void match_list_moves(Match *match, Pairing *pairing);
void match_list_lost_overlaps(Match *match, Pairing *pairing);
void match_link_ids(Match *match, Pairing *pairing);
void match_list_id_edits(Match *match);
void match_prefixes(Match *match);
