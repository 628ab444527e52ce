// A map from digests to 32-bit values. It starts zeroed.
#pragma once

#include "base/digest.h"

constexpr uint32_t NO_INDEX = UINT32_MAX;

typedef struct DigestSlot DigestSlot;

typedef struct {
  DigestSlot *slots;
  size_t count, capacity;
} DigestMap;

// NO_INDEX when the key is absent.
uint32_t digest_map_get(const DigestMap *map, Digest key);
// Where the key's value is, until the next call. A new key starts with NO_INDEX.
uint32_t *digest_map_slot(DigestMap *map, Digest key);
// Leaves the map empty and usable.
void digest_map_free(DigestMap *map);
