#include "base/digest_map.h"

#include "base/memory.h"

struct DigestSlot {
  Digest key;
  uint32_t value;
  bool used;
};

static DigestSlot *find(const DigestMap *map, Digest key) {
  size_t mask = map->capacity - 1;
  size_t position = (key.low ^ key.high) & mask;
  while (map->slots[position].used && !digest_equal(map->slots[position].key, key))
    position = (position + 1) & mask;
  return &map->slots[position];
}

static void grow(DigestMap *map) {
  DigestMap old = *map;
  map->capacity = old.capacity ? old.capacity * 2 : 32;
  map->slots = memory_zeroed(map->capacity, sizeof *map->slots);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i].used)
      *find(map, old.slots[i].key) = old.slots[i];
  free(old.slots);
}

uint32_t digest_map_get(const DigestMap *map, Digest key) {
  const DigestSlot *slot = map->count ? find(map, key) : nullptr;
  return slot && slot->used ? slot->value : NO_INDEX;
}

uint32_t *digest_map_slot(DigestMap *map, Digest key) {
  if (map->count * 3 >= map->capacity * 2)
    grow(map);
  DigestSlot *slot = find(map, key);
  if (!slot->used) {
    *slot = (DigestSlot){key, NO_INDEX, true};
    map->count++;
  }
  return &slot->value;
}

void digest_map_free(DigestMap *map) {
  free(map->slots);
  *map = (DigestMap){};
}
