#include "match/buckets.h"

struct BucketSlot {
  uint32_t owner;   // an item with this key, counted from 1; 0 in a free slot
  uint32_t first_b; // the head of side b's list, likewise
  uint32_t count[SIDES];
};

static BucketSlot *slot_of(Buckets *buckets, uint64_t key) {
  size_t mask = buckets->slots.count - 1, position = key & mask;
  BucketSlot *slots = buckets->slots.items;
  while (slots[position].owner && buckets->items.items[slots[position].owner - 1].key != key)
    position = (position + 1) & mask;
  return &slots[position];
}

static bool admits(CoupleRule rule, const BucketSlot *slot) {
  bool as_many = slot->count[SIDE_A] == slot->count[SIDE_B];
  return slot->first_b &&
         (rule == WHEN_SHARED || (as_many && (rule == WHEN_AS_MANY || slot->count[SIDE_A] == 1)));
}

const Couples *buckets_couple(Buckets *buckets, CoupleRule rule) {
  size_t count = buckets->items.count, capacity = 4;
  while (capacity < count + count / 4 + 1)
    capacity *= 2;
  VECTOR_RESIZE(buckets->slots, capacity);
  memset(buckets->slots.items, 0, capacity * sizeof(BucketSlot));
  VECTOR_RESIZE(buckets->next, count);
  const KeyedItem *items = buckets->items.items;
  for (uint32_t number = (uint32_t)count; number > 0; number--) {
    BucketSlot *slot = slot_of(buckets, items[number - 1].key);
    slot->owner = number;
    slot->count[items[number - 1].side]++;
    if (items[number - 1].side == SIDE_B) {
      buckets->next.items[number - 1] = slot->first_b;
      slot->first_b = number;
    }
  }
  buckets->couples.count = 0;
  for (size_t i = 0; i < count; i++) {
    BucketSlot *slot = items[i].side == SIDE_A ? slot_of(buckets, items[i].key) : nullptr;
    if (slot && admits(rule, slot)) {
      VECTOR_PUSH(buckets->couples, (Couple){{items[i].item, items[slot->first_b - 1].item}});
      slot->first_b = buckets->next.items[slot->first_b - 1];
    }
  }
  buckets->items.count = 0;
  return &buckets->couples;
}

void buckets_free(Buckets *buckets) {
  VECTOR_FREE(buckets->items);
  VECTOR_FREE(buckets->slots);
  VECTOR_FREE(buckets->next);
  VECTOR_FREE(buckets->couples);
}
