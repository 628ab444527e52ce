#include "graph/device_mesh.h"

#include <stdckdint.h>

int64_t device_count(Integers sizes) {
  int64_t product = 1;
  for (uint32_t i = 0; i < sizes.count; i++)
    if (sizes.items[i] <= 0 || ckd_mul(&product, product, sizes.items[i]))
      return 0;
  return product;
}

bool integers_are_permutation(Arena *arena, Integers integers) {
  bool *seen = ARENA_NEW(arena, bool, integers.count);
  for (uint32_t i = 0; i < integers.count; i++) {
    int64_t item = integers.items[i];
    if (item < 0 || item >= integers.count || seen[item])
      return false;
    seen[item] = true;
  }
  return true;
}

const char *device_iota_take(Span *rest, Arena *arena, DeviceIota *iota) {
  static const int64_t first = 0;
  if (!value_take_integers(rest, arena, "[]", &iota->sizes) || iota->sizes.count == 0)
    return "expected the sizes of an iota, such as [2,4]";
  if (iota->sizes.count > MESH_AXIS_LIMIT)
    return "an iota may have at most 64 dimensions";
  iota->count = device_count(iota->sizes);
  iota->order = (Integers){&first, 1};
  if (iota->count == 0)
    return "the sizes of an iota must be positive, with a product below 2^63";
  if (iota->sizes.count == 1)
    return nullptr;
  bool ordered = value_take(rest, "T") && value_take_integers(rest, arena, "()", &iota->order) &&
                 iota->order.count == iota->sizes.count && integers_are_permutation(arena, iota->order);
  return ordered ? nullptr : "expected a permutation of the iota's dimensions, such as T(1,0)";
}

int64_t device_iota_at(const DeviceIota *iota, int64_t position) {
  int64_t digits[MESH_AXIS_LIMIT] = {}, device = 0;
  for (uint32_t i = iota->order.count; i-- > 0;) {
    int64_t axis = iota->order.items[i];
    digits[axis] = position % iota->sizes.items[axis];
    position /= iota->sizes.items[axis];
  }
  for (uint32_t axis = 0; axis < iota->sizes.count; axis++)
    device = device * iota->sizes.items[axis] + digits[axis];
  return device;
}

static bool take_axis_name(Span *rest, Span *name) {
  if (!value_take_string(rest, name))
    return value_take_word(rest, name);
  *name = (Span){name->data + 1, name->size - 2};
  return true;
}

static MeshAxis *axis_named(DeviceMesh *mesh, Span name) {
  for (uint32_t i = 0; i < mesh->axis_count; i++)
    if (span_equal(mesh->axes[i].name, name))
      return &mesh->axes[i];
  return nullptr;
}

static const char *take_axis_definition(Span *rest, DeviceMesh *mesh) {
  MeshAxis axis = {};
  if (!take_axis_name(rest, &axis.name) || !value_take(rest, "=") || !value_take_integer(rest, &axis.size))
    return "expected a mesh axis, such as 'a'=2";
  if (axis.size <= 0 || ckd_mul(&mesh->devices, mesh->devices, axis.size))
    return "the sizes of mesh axes must be positive, with a product below 2^63";
  if (axis_named(mesh, axis.name))
    return "two mesh axes have one name";
  if (mesh->axis_count == MESH_AXIS_LIMIT)
    return "a mesh may have at most 64 axes";
  mesh->axes[mesh->axis_count++] = axis;
  return nullptr;
}

static const char *take_device_ids(Span *rest, Arena *arena, const DeviceMesh *mesh) {
  Span ahead = *rest;
  if (!value_take(&ahead, ",") || !value_take(&ahead, "device_ids"))
    return nullptr;
  *rest = ahead;
  Integers ids;
  DeviceIota iota = {};
  if (!value_take(rest, "="))
    return "expected = after device_ids";
  if (value_take_integers(rest, arena, "()", &ids)) {
    if (!integers_are_permutation(arena, ids))
      return "device_ids must hold each of 0..n-1 once";
    iota.count = ids.count;
  } else {
    const char *problem = value_take(rest, "(") ? device_iota_take(rest, arena, &iota) : nullptr;
    if (problem || !value_take(rest, ")"))
      return problem ? problem : "expected device_ids=(3,1,2,0) or device_ids=([2,2]T(1,0))";
  }
  return iota.count == mesh->devices ? nullptr : "device_ids must have one id for each device of the mesh";
}

static const char *take_single_device(Span *rest) {
  int64_t device;
  bool taken = value_take(rest, "[") && value_take(rest, "device_id") && value_take(rest, "=") &&
               value_take_integer(rest, &device) && device >= 0 && value_take(rest, "]");
  return taken ? nullptr : "expected [device_id=N] for a mesh of one device";
}

const char *device_mesh_take(Span *rest, Arena *arena, DeviceMesh *mesh) {
  mesh->axis_count = mesh->part_count = 0;
  mesh->devices = 1;
  if (value_take(rest, "single_device") || value_take(rest, "maximal_mesh"))
    return take_single_device(rest);
  if (!value_take(rest, "mesh") || !value_take(rest, "["))
    return "expected mesh[...]";
  while (!value_take(rest, "]")) {
    if (mesh->axis_count && !value_take(rest, ","))
      return "expected , or ] after a mesh axis";
    const char *problem = take_axis_definition(rest, mesh);
    if (problem)
      return problem;
  }
  return take_device_ids(rest, arena, mesh);
}

static MeshAxis *take_axis_reference(Span *rest, DeviceMesh *mesh) {
  Span name;
  int64_t index;
  if (!take_axis_name(rest, &name))
    return nullptr;
  MeshAxis *axis = axis_named(mesh, name);
  if (!axis && value_take_integer(&name, &index) && name.size == 0 && index >= 0 && index < mesh->axis_count)
    return &mesh->axes[index];
  return axis;
}

// Two parts of one axis can both be cut out of it when the first ends where a factor of the second's start
// is.
static bool parts_coexist(AxisPart a, AxisPart b) {
  bool same = a.pre == b.pre && a.size == b.size;
  return !same && (b.pre % (a.pre * a.size) == 0 || a.pre % (b.pre * b.size) == 0);
}

const char *device_mesh_take_axis(Span *rest, DeviceMesh *mesh, int64_t *devices) {
  MeshAxis *axis = take_axis_reference(rest, mesh);
  if (!axis)
    return "expected the name of an axis of the mesh";
  AxisPart part = {1, axis->size};
  if (value_take(rest, ":") &&
      !(value_take(rest, "(") && value_take_integer(rest, &part.pre) && value_take(rest, ")") &&
        value_take_integer(rest, &part.size) && part.size > 1))
    return "expected a sub-axis of at least 2 devices, such as 'b':(1)2";
  if (part.pre <= 0 || part.size <= 0 || axis->size % part.pre != 0 || axis->size / part.pre % part.size != 0)
    return "a sub-axis must divide its axis";
  for (uint32_t i = 0; i < mesh->part_count; i++)
    if ((axis->used >> i & 1) && !parts_coexist(mesh->parts[i], part))
      return "mesh axes must not repeat or overlap";
  if (mesh->part_count == MESH_AXIS_LIMIT)
    return "at most 64 mesh axes may be used";
  axis->used |= (uint64_t)1 << mesh->part_count;
  mesh->parts[mesh->part_count++] = part;
  *devices *= part.size;
  return nullptr;
}
