// Collectives over replica groups.
#include "graph/device_groups.h"
#include "verify/callees.h"
#include "verify/operations.h"

// What the ids in the groups stand for.
typedef struct {
  const char *name;
  int64_t count;  // 1 when it is not known
  int64_t spread; // devices that take part for each id
} Ids;

static Ids ids_of(const Check *check) {
  VerifyOptions options = check->options;
  bool channel = attribute_of(check, "channel_id");
  if (flag_of(check, "use_global_device_ids")) {
    REQUIRE(channel, "use_global_device_ids: expected a channel_id with it, found none");
    return (Ids){"devices", size_product(options.replicas, options.partitions), 1};
  }
  bool spans_partitions = check->opcode != OP_ALL_TO_ALL && check->opcode != OP_RAGGED_ALL_TO_ALL;
  if (channel && !spans_partitions)
    return (Ids){"partitions", options.partitions, 1};
  return (Ids){"replicas", options.replicas, channel ? options.partitions : 1};
}

static void require_each_id_once(Check *check, const DeviceGroups *groups) {
  REQUIRE(groups->smallest > 0, "replica_groups: expected members in each group, found an empty one");
  bool *seen = ARENA_NEW(&check->scratch, bool, (size_t)groups->members);
  for (int64_t g = 0; g < groups->count; g++) {
    for (uint32_t i = 0; i < groups->listed[g].count; i++) {
      int64_t id = groups->listed[g].items[i];
      bool in_range = id >= 0 && id < groups->members;
      REQUIRE(in_range && !seen[id],
              "replica_groups: expected each id in [0, %" PRId64 ") once, found %" PRId64 "%s",
              groups->members, id, in_range ? " twice" : "");
      seen[id] = true;
    }
  }
}

// Checks the groups, and gives the number of devices in the first; 1 also when that is not known.
static int64_t group_size(Check *check, bool uniform) {
  const DeviceGroups *groups = value_of(check, "replica_groups");
  Ids ids = ids_of(check);
  require_choice(check, "mode", "cross_replica cross_partition cross_replica_and_partition flattened_id");
  if (!groups || groups->count == 0) {
    REQUIRE(!flag_of(check, "use_global_device_ids"),
            "use_global_device_ids: expected replica_groups with it, found none");
    return size_product(ids.count, ids.spread);
  }
  if (groups->listed)
    require_each_id_once(check, groups);
  REQUIRE(ids.count == 1 || groups->members == ids.count,
          "replica_groups: expected an id for each of the %" PRId64 " %s, found %" PRId64 " ids", ids.count,
          ids.name, groups->members);
  REQUIRE(!uniform || groups->smallest == groups->largest,
          "replica_groups: expected groups of one size, found sizes %" PRId64 " and %" PRId64,
          groups->smallest, groups->largest);
  return size_product(groups->largest, ids.spread);
}

// Where the size of a group is not known, the declared result of the first operand tells it.
static int64_t implied_shards(Check *check, const Shape *declared, int64_t along, bool gathers) {
  const Shape *result =
      operand_count(check) > 1 && declared->element_count ? declared->elements[0] : declared;
  if (along >= result->rank)
    return 1;
  int64_t own = size_of(operand_shape(check, 0), along), theirs = size_of(result, along);
  int64_t whole = gathers ? theirs : own, shard = gathers ? own : theirs;
  return shard > 0 && whole >= shard ? whole / shard : 1;
}

// Each operand, with one dimension multiplied or divided by the size of a group.
static const Shape *resharded(Check *check, const Shape *declared, bool gathers) {
  require_operands_from(check, 1);
  int64_t shards = group_size(check, true);
  const Shape **results = ARENA_NEW(&check->scratch, const Shape *, operand_count(check));
  for (uint32_t i = 0; i < operand_count(check); i++) {
    const Shape *operand = array_operand(check, i, ANY_TYPE);
    int64_t along = single_dimension(check, operand->rank), size = size_of(operand, along);
    shards = i == 0 && shards == 1 ? implied_shards(check, declared, along, gathers) : shards;
    REQUIRE(gathers || size % shards == 0,
            "operand %u: expected a multiple of the group size, %" PRId64 ", in dimension %" PRId64
            ", found %" PRId64,
            i, shards, along, size);
    Dimension *dimensions;
    results[i] = copy_array(check, operand, operand->type, &dimensions);
    dimensions[along].size = gathers ? size_product(size, shards) : size / shards;
  }
  return one_or_tuple(check, operand_count(check), results);
}

const Shape *infer_all_gather(Check *check) {
  if (check->opcode == OP_ALL_GATHER)
    return resharded(check, check->declared, true);
  const Shape *declared = check->declared;
  REQUIRE(is_tuple(declared) && declared->element_count == 2,
          "result: expected (operands, results), found %s", shown(check, declared));
  const Shape *results = resharded(check, declared->elements[1], true);
  return TUPLE(check, array_operands(check, operand_count(check)), results);
}

const Shape *infer_reduce_scatter(Check *check) {
  callee_of(check, "to_apply");
  return resharded(check, check->declared, false);
}

const Shape *infer_all_reduce(Check *check) {
  callee_of(check, "to_apply");
  group_size(check, false);
  int64_t channel = integer_or(check, "channel_id", 1);
  REQUIRE(channel > 0 || check->opcode != OP_ALL_REDUCE, "channel_id: expected at least 1, found %" PRId64,
          channel);
  if (!check->first_all_reduce.instruction)
    check->first_all_reduce = focus_site(check);
  bool constrained = flag_at(check->first_all_reduce, "constrain_layout");
  REQUIRE(flag_of(check, "constrain_layout") == constrained,
          "constrain_layout: expected %s, as on %%%s and every other all-reduce, found %s",
          constrained ? "true" : "false", site_name(check->first_all_reduce), constrained ? "false" : "true");
  return array_operands(check, operand_count(check));
}

// Pieces that are exchanged have one layout in any mode.
static void require_alike(Check *check, uint32_t first) {
  for (uint32_t i = first + 1; i < operand_count(check); i++)
    REQUIRE_MATCH(check, operand_shape(check, first), operand_shape(check, i), IGNORE_MEMORY_SPACE,
                  "operand %u, like operand %u", i, first);
}

// One array that is split along a dimension, or an operand for each member of a group.
const Shape *infer_all_to_all(Check *check) {
  int64_t pieces = group_size(check, true);
  bool splits = attribute_of(check, "dimensions");
  REQUIRE(operand_count(check) == (splits ? 1 : pieces), "operands: expected %" PRId64 "%s, found %u",
          splits ? 1 : pieces, splits ? "" : ", one for each member of a group", operand_count(check));
  if (!splits) {
    require_alike(check, 0);
    return infer_tuple(check);
  }
  const Shape *operand = array_operand(check, 0, ANY_TYPE);
  for (uint32_t i = 0; i < operand->rank; i++)
    require_static(check, 0, operand, i);
  int64_t size = size_of(operand, single_dimension(check, operand->rank));
  REQUIRE(size % pieces == 0,
          "operand 0: expected a multiple of the group size, %" PRId64
          ", in the split dimension, found %" PRId64,
          pieces, size);
  return operand;
}

// The input, the output, and four lists of offsets and sizes.
const Shape *infer_ragged_all_to_all(Check *check) {
  group_size(check, true);
  if (attribute_of(check, "dimensions"))
    exact_integers(check, "dimensions", 1);
  array_operands(check, 2);
  const Shape *offsets = array_operand(check, 2, INTEGERS);
  REQUIRE(offsets->rank == 1 || offsets->rank == 2, "operand 2: expected offsets of rank 1 or 2, found %s",
          shown(check, offsets));
  require_alike(check, 2);
  return operand_shape(check, 1);
}

const Shape *infer_collective_broadcast(Check *check) {
  require_operands_from(check, 1);
  return array_operand(check, 0, ANY_TYPE);
}

const Shape *infer_collective_reduce(Check *check) {
  callee_of(check, "to_apply");
  group_size(check, false);
  // The last operand may say which member of a group is the root.
  uint32_t has_roots = flag_of(check, "has_dynamic_root");
  require_operands_from(check, 1 + has_roots);
  uint32_t count = operand_count(check) - has_roots;
  if (has_roots)
    REQUIRE_MATCH(check, array_of(check, TYPE_S32, 1, &(Dimension){count, false}),
                  operand_shape(check, count), COMPATIBLE, "operand %u, a root for each of the others",
                  count);
  return array_operands(check, count);
}
