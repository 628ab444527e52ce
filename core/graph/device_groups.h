// Who takes part in a collective: `replica_groups` in every spelling, and `source_target_pairs`.
// An iota is never expanded, so time and memory follow the text and not the number of devices.
#pragma once

#include "graph/value.h"

typedef struct {
  int64_t count;             // 0 for `{}`, which is one group of everyone
  int64_t smallest, largest; // sizes of a group
  int64_t members;           // of all groups together
  // The groups, where the text lists them. Null for an iota or a mesh: these hold each of 0..members-1 once.
  const Integers *listed;
} DeviceGroups;

// Returns what is wrong with the text, or null. `source_target_pairs` reads as listed groups of two.
const char *device_groups_parse(Arena *arena, Span value, DeviceGroups *groups);
