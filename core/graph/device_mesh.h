// Iotas and meshes of devices, as replica groups and shardings write them.
// Each function takes from the front of `rest`, and returns what is wrong with the text, or null.
#pragma once

#include "graph/value.h"

constexpr int MESH_AXIS_LIMIT = 64;

typedef struct {
  Span name; // without quotes
  int64_t size;
  uint64_t used; // bit i: the part of the axis at `parts[i]` is one of this axis
} MeshAxis;

// `'b':(pre)size`, the middle of an axis that is split into [pre, size, the rest].
typedef struct {
  int64_t pre, size;
} AxisPart;

typedef struct {
  MeshAxis axes[MESH_AXIS_LIMIT];
  uint32_t axis_count;
  int64_t devices;
  AxisPart parts[MESH_AXIS_LIMIT]; // those that were taken so far
  uint32_t part_count;
} DeviceMesh;

// The product of sizes that must be positive; 0 when one is not, or when it overflows.
int64_t device_count(Integers sizes);

// `[2,4]T(1,0)`
typedef struct {
  Integers sizes, order;
  int64_t count;
} DeviceIota;

const char *device_iota_take(Span *rest, Arena *arena, DeviceIota *iota);
int64_t device_iota_at(const DeviceIota *iota, int64_t position);

// `mesh['a'=2,'b'=4]` with its `device_ids`, or `single_device[device_id=3]`, which older XLA calls
// `maximal_mesh`.
const char *device_mesh_take(Span *rest, Arena *arena, DeviceMesh *mesh);
// `'a'` or `'b':(1)2`, which must not overlap one that was taken before. Multiplies `devices` by its size.
const char *device_mesh_take_axis(Span *rest, DeviceMesh *mesh, int64_t *devices);

// Each of 0..count-1 is there once.
bool integers_are_permutation(Arena *arena, Integers integers);
