// Renumbered values must correspond one to one. Where they can't, the fewest instructions are blamed.
#include "match/match.h"

typedef struct {
  const IdUse *items;
  uint32_t count;
} IdUses;

static IdUses uses_of(const Half *half, uint32_t instruction) {
  const ComputationForm *form = &half->version->canon->forms.items[half->computation->index];
  uint32_t low = 0, high = form->id_use_count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (form->id_uses[middle].instruction < instruction)
      low = middle + 1;
    else
      high = middle;
  }
  while (high < form->id_use_count && form->id_uses[high].instruction == instruction)
    high++;
  return high > low ? (IdUses){form->id_uses + low, high - low} : (IdUses){};
}

void match_link_ids(Match *match, Pairing *pairing) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  if (!old->version->canon->forms.items[old->computation->index].id_use_count)
    return;
  for (uint32_t a = 0; a < old->count; a++) {
    IdUses x = uses_of(old, a);
    if (!x.count || half_is_free(old, a))
      continue;
    IdUses y = uses_of(new, old->partner[a]);
    for (uint32_t i = 0; x.count == y.count && i < x.count; i++)
      VECTOR_PUSH(match->id_links, (IdLink){{{x.items[i].id, y.items[i].id}}, pairing, a});
  }
}

// The links that join the same two values.
typedef struct {
  const IdLink *first;
  uint32_t count;
} Vote;

static int compare_links(const void *left, const void *right) {
  const IdLink *x = left, *y = right;
  int order = THREE_WAY(x->ids.at[SIDE_A], y->ids.at[SIDE_A]);
  order = order ? order : THREE_WAY(x->ids.at[SIDE_B], y->ids.at[SIDE_B]);
  order = order ? order
                : THREE_WAY(x->pairing->side[SIDE_A].computation->index,
                            y->pairing->side[SIDE_A].computation->index);
  return order ? order : THREE_WAY(x->a, y->a);
}

static int compare_votes(const void *left, const void *right) {
  const Vote *x = left, *y = right;
  return x->count != y->count ? THREE_WAY(y->count, x->count) : THREE_WAY(x->first, y->first);
}

static void blame(Match *match, const Vote *vote) {
  for (uint32_t i = 0; i < vote->count; i++)
    match_modify(match, vote->first[i].pairing, vote->first[i].a, ASPECT_IDS);
}

static Digest key_of_id(const Vote *vote, int side) {
  return digest_with((Digest){vote->first->ids.at[side], 0}, (uint64_t)side);
}

void match_list_id_edits(Match *match) {
  VECTOR_SORT(match->id_links, compare_links);
  VECTOR(Vote) votes = {};
  for (size_t i = 0; i < match->id_links.count; i++) {
    const IdLink *link = &match->id_links.items[i];
    if (!i || memcmp(&link->ids, &link[-1].ids, sizeof link->ids) != 0)
      VECTOR_PUSH(votes, (Vote){link, 0});
    VECTOR_LAST(votes).count++;
  }
  VECTOR_SORT(votes, compare_votes);
  DigestMap winners = {};
  for (uint32_t i = 0; i < votes.count; i++) {
    const Vote *vote = &votes.items[i];
    uint32_t rival = digest_map_get(&winners, key_of_id(vote, SIDE_A));
    rival = rival != NO_INDEX ? rival : digest_map_get(&winners, key_of_id(vote, SIDE_B));
    if (rival == NO_INDEX) {
      *digest_map_slot(&winners, key_of_id(vote, SIDE_A)) = i;
      *digest_map_slot(&winners, key_of_id(vote, SIDE_B)) = i;
      continue;
    }
    blame(match, vote);
    // One against one, either may be the one that was edited.
    if (votes.items[rival].count == 1)
      blame(match, &votes.items[rival]);
  }
  digest_map_free(&winners);
  VECTOR_FREE(votes);
}
