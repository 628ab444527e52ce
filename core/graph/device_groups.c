#include "graph/device_groups.h"

#include "graph/device_mesh.h"

static const char *take_listed(Span *rest, Arena *arena, DeviceGroups *groups) {
  size_t bound = 0;
  for (size_t i = 0; i < rest->size; i++)
    bound += rest->data[i] == '{';
  Integers *listed = ARENA_NEW(arena, Integers, bound);
  groups->listed = listed;
  while (!value_take(rest, "}")) {
    Integers group;
    if ((groups->count && !value_take(rest, ",")) || !value_take_integers(rest, arena, "{}", &group))
      return "expected lists of ids, such as {{0,1},{2,3}}";
    if (groups->count == 0 || group.count < groups->smallest)
      groups->smallest = group.count;
    if (group.count > groups->largest)
      groups->largest = group.count;
    groups->members += group.count;
    listed[groups->count++] = group;
  }
  return nullptr;
}

static DeviceGroups even_groups(int64_t members, int64_t size) {
  return (DeviceGroups){.count = members / size, .smallest = size, .largest = size, .members = members};
}

static const char *take_iota(Span *rest, Arena *arena, Integers sizes, DeviceGroups *groups) {
  DeviceIota iota;
  if (sizes.count != 2 || !value_take(rest, "<="))
    return "expected [groups,size]<=[...]";
  const char *problem = device_iota_take(rest, arena, &iota);
  if (problem || iota.count != device_count(sizes))
    return problem ? problem : "the two sides of <= must hold the same number of devices";
  *groups = even_groups(iota.count, sizes.items[1]);
  return nullptr;
}

static const char *take_mesh_axes(Span *rest, Arena *arena, DeviceGroups *groups) {
  DeviceMesh mesh;
  int64_t size = 1;
  const char *problem = device_mesh_take(rest, arena, &mesh);
  if (problem || !value_take(rest, "{"))
    return problem ? problem : "expected the axes of the groups after the mesh, such as {'a'}";
  while (!problem && !value_take(rest, "}"))
    problem = mesh.part_count && !value_take(rest, ",") ? "expected , or } after an axis"
                                                        : device_mesh_take_axis(rest, &mesh, &size);
  *groups = even_groups(mesh.devices, size);
  return problem;
}

const char *device_groups_parse(Arena *arena, Span value, DeviceGroups *groups) {
  *groups = (DeviceGroups){};
  Integers sizes;
  const char *problem = value_take(&value, "{") ? take_listed(&value, arena, groups)
                        : value_take_integers(&value, arena, "[]", &sizes)
                            ? take_iota(&value, arena, sizes, groups)
                            : take_mesh_axes(&value, arena, groups);
  return problem || value_at_end(&value) ? problem : "unexpected text after the groups";
}
