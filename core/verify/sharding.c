#include "verify/sharding.h"

#include "graph/device_mesh.h"
#include "verify/readers.h"
#include "verify/shapes.h"
#include "verify/syntax.h"

// The order of more devices than this is not compared.
constexpr int COMPARED_DEVICE_LIMIT = 1 << 16;

// The sharding of one array.
typedef struct {
  Span kind;            // replicated, maximal, manual, unknown, unreduced, `devices` or `mesh`
  Span named;           // a mesh sharding, up to its metadata
  int64_t rank;         // of the arrays that it fits; -1 for any
  int64_t device_count; // of a tiling or a mesh; 0 for any
  Integers tiles, listed;
  DeviceIota iota;
  uint32_t subgroups;  // trailing dimensions of `tiles` that are not the array's
  bool last_is_copies; // the order within the last of them means nothing
} Leaf;

typedef struct {
  bool tuple;
  const Leaf *leaves;
  uint32_t count;
} Sharding;

static void accept(const char *problem) {
  REQUIRE(!problem, "%s", problem);
}

static void take_metadata_or_list(Span *rest) {
  Span ahead = *rest;
  if (!value_take(&ahead, "{") || !comes_next(ahead, "{"))
    take_metadata(rest);
  else
    for (uint32_t i = 0; next_item(rest, "{}", i); i++)
      take_metadata(rest);
}

static void take_axes(Span *rest, DeviceMesh *mesh, bool may_be_open) {
  int64_t devices = 1;
  for (uint32_t i = 0; next_item(rest, "{}", i); i++) {
    if (may_be_open && value_take(rest, "?")) {
      expect(rest, "}");
      return;
    }
    accept(device_mesh_take_axis(rest, mesh, &devices));
  }
}

static void take_named_part(Span *rest, DeviceMesh *mesh) {
  Span part = take_choice(rest, "replicated unreduced manual metadata");
  bool assigned = value_take(rest, "=");
  if (span_is(part, "metadata"))
    take_metadata_or_list(rest);
  else if (span_is(part, "unreduced") && assigned && !comes_next(*rest, "{"))
    take_choice(rest, "sum max min");
  if (!span_is(part, "metadata") && comes_next(*rest, "{"))
    take_axes(rest, mesh, false);
}

static void take_named(Span *rest, Arena *arena, Leaf *leaf) {
  DeviceMesh mesh;
  const char *start = rest->data;
  accept(device_mesh_take(rest, arena, &mesh));
  leaf->kind = SPAN("mesh");
  leaf->named = span_between(start, rest->data);
  for (bool first = true; !value_take(rest, "}"); first = false) {
    REQUIRE(value_take(rest, ",") || first, "expected , between the parts of a named sharding");
    bool is_metadata = comes_next(*rest, "metadata");
    if (first && comes_next(*rest, "[")) {
      uint32_t rank = 0;
      for (; next_item(rest, "[]", rank); rank++)
        take_axes(rest, &mesh, true);
      leaf->rank = mesh.part_count ? (int64_t)rank : -1;
      leaf->device_count = mesh.part_count ? mesh.devices : 0;
    } else {
      take_named_part(rest, &mesh);
    }
    leaf->named = is_metadata ? leaf->named : span_between(start, rest->data);
  }
}

static void take_device_list(Span *rest, Arena *arena, Leaf *leaf) {
  uint32_t count = 0;
  Span ahead = *rest;
  do {
    take_integer(&ahead);
    count++;
  } while (value_take(&ahead, ","));
  int64_t *devices = ARENA_NEW(arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++, value_take(rest, ","))
    devices[i] = take_integer(rest);
  leaf->listed = (Integers){devices, count};
}

static void take_tiling(Span *rest, Arena *arena, Leaf *leaf) {
  leaf->tiles = take_integers(rest, arena, "[]");
  leaf->device_count = device_count(leaf->tiles);
  REQUIRE(leaf->tiles.count && leaf->device_count,
          "expected positive tile counts, with a product below 2^63");
  if (value_take(rest, "<="))
    accept(device_iota_take(rest, arena, &leaf->iota));
  else
    take_device_list(rest, arena, leaf);
}

static void require_device_for_each_tile(const Leaf *leaf) {
  int64_t found = leaf->iota.count ? leaf->iota.count : leaf->listed.count;
  REQUIRE(found == leaf->device_count, "expected %" PRId64 " devices, one for each tile, found %" PRId64,
          leaf->device_count, found);
  REQUIRE(leaf->listed.count != 1, "expected more than one device in a tiling");
}

static void take_part(Span *rest, Arena *arena, Leaf *leaf) {
  Span part = take_choice(rest, "replicated maximal manual unknown unreduced device devices metadata "
                                "last_tile_dim_replicate last_tile_dims shard_as shard_like");
  if (words_have("device devices metadata last_tile_dims", part))
    expect(rest, "=");
  if (span_is(part, "devices")) {
    take_tiling(rest, arena, leaf);
  } else if (span_is(part, "device")) {
    leaf->listed = (Integers){read_integer(rest, arena), 1};
  } else if (span_is(part, "metadata")) {
    take_metadata_or_list(rest);
  } else if (span_is(part, "last_tile_dim_replicate")) {
    leaf->subgroups++;
    leaf->last_is_copies = true;
  } else if (span_is(part, "last_tile_dims")) {
    for (uint32_t i = 0; next_item(rest, "{}", i); i++, leaf->subgroups++)
      leaf->last_is_copies = span_is(take_choice(rest, "replicated manual maximal unreduced"), "replicated");
  } else if (span_starts_with(part, "shard_")) {
    take_integer(rest);
  } else {
    leaf->kind = part;
  }
}

// After its opening brace.
static Leaf take_leaf(Span *rest, Arena *arena) {
  Leaf leaf = {.kind = SPAN("devices"), .rank = -1};
  if (comes_next(*rest, "mesh") || comes_next(*rest, "single_device") || comes_next(*rest, "maximal_mesh")) {
    take_named(rest, arena, &leaf);
    return leaf;
  }
  while (!value_take(rest, "}"))
    take_part(rest, arena, &leaf);
  if (span_is(leaf.kind, "devices")) {
    REQUIRE(leaf.tiles.count >= leaf.subgroups && leaf.tiles.count > 0,
            "expected devices=[...] with a count for each dimension, the last_tile ones too");
    require_device_for_each_tile(&leaf);
    Integers own = {leaf.tiles.items, leaf.tiles.count - leaf.subgroups};
    bool splits = device_count(own) > 1 || leaf.subgroups == 0;
    leaf.rank = splits ? (int64_t)own.count : -1;
    leaf.kind = !splits && leaf.subgroups == 1 && leaf.last_is_copies ? SPAN("replicated") : leaf.kind;
  } else {
    uint32_t expected = span_is(leaf.kind, "maximal");
    REQUIRE(leaf.listed.count == expected, "expected %s in a %.*s sharding",
            expected ? "one device" : "no devices", SPAN_FORMAT(leaf.kind));
    if (leaf.tiles.count)
      require_device_for_each_tile(&leaf);
  }
  return leaf;
}

const void *read_sharding(Span *rest, Arena *arena) {
  Sharding *sharding = ARENA_NEW(arena, Sharding, 1);
  Span inside = *rest;
  expect(&inside, "{");
  sharding->tuple = comes_next(inside, "{") || comes_next(inside, "}");
  Leaf *leaves = ARENA_NEW(arena, Leaf, sharding->tuple ? count_bytes(inside, '{') : 1);
  sharding->leaves = leaves;
  while (sharding->tuple ? next_item(rest, "{}", sharding->count) : sharding->count == 0) {
    expect(rest, "{");
    Leaf leaf = take_leaf(rest, arena);
    leaves[sharding->count++] = leaf;
  }
  return sharding;
}

static void check_listed_devices(Check *check, const Leaf *leaf) {
  int64_t partitions = check->options.partitions;
  digest_map_free(&check->tally);
  for (uint32_t i = 0; i < leaf->listed.count; i++) {
    int64_t device = leaf->listed.items[i];
    // On a maximal sharding, XLA gives negative ids meanings of their own.
    REQUIRE(device >= 0 || leaf->listed.count == 1,
            "sharding: expected devices of at least 0, found %" PRId64, device);
    REQUIRE(partitions == 1 || device < partitions,
            "sharding: expected devices below the %" PRId64 " partitions, found %" PRId64, partitions,
            device);
    REQUIRE(leaf->listed.count == 1 || check_tally(check, number_key(device)) == 1,
            "sharding: expected distinct devices, found %" PRId64 " twice", device);
  }
}

// A walk over the arrays of a shape. One sharding that is no tuple stands for all of them.
typedef struct {
  const Sharding *sharding;
  bool empty_counts;   // an empty tuple has a leaf of its own
  uint32_t next;       // the next array's leaf
  const Leaf *checked; // the last whose devices were checked
} Fit;

static void check_leaf(Check *check, Fit *fit, const Shape *shape) {
  const Leaf *leaf = &fit->sharding->leaves[fit->sharding->tuple ? fit->next++ : 0];
  if (shape->type == TYPE_TOKEN || span_is(leaf->kind, "replicated"))
    return;
  if (leaf != fit->checked)
    check_listed_devices(check, leaf);
  fit->checked = leaf;
  if (leaf->rank < 0)
    return;
  shape = without_buffer(shape);
  REQUIRE(leaf->rank == shape->rank, "sharding: expected %u tiled dimensions, as in %s, found %" PRId64,
          shape->rank, shown(check, shape), leaf->rank);
  int64_t partitions = check->options.partitions;
  REQUIRE(partitions == 1 || leaf->device_count == partitions,
          "sharding: expected %" PRId64 " devices, one for each partition, found %" PRId64, partitions,
          leaf->device_count);
}

static void check_leaves(Check *check, Fit *fit, const Shape *shape) {
  if (!is_tuple(shape)) {
    check_leaf(check, fit, shape);
    return;
  }
  for (uint32_t i = 0; i < shape->element_count; i++)
    check_leaves(check, fit, shape->elements[i]);
  fit->next += shape->element_count == 0 && fit->empty_counts;
}

void check_sharding(Check *check) {
  const Sharding *sharding = value_of(check, "sharding");
  const Shape *shape = shape_at(check, focus_site(check));
  if (!sharding || shape->type == TYPE_TOKEN)
    return;
  // Releases differ in whether an empty tuple has a sharding of its own.
  size_t leaves = leaf_count(shape, 0);
  bool empty_counts = sharding->count != leaves;
  REQUIRE(!sharding->tuple || is_tuple(shape), "sharding: expected that of an array, found a tuple");
  REQUIRE(!sharding->tuple || !empty_counts || sharding->count == leaf_count(shape, 1) ||
              (leaves == 0 && sharding->count == 1),
          "sharding: expected %zu, one for each array of the tuple, found %u", leaves, sharding->count);
  check_leaves(check, &(Fit){.sharding = sharding, .empty_counts = empty_counts}, shape);
}

static Digest placement_digest(const Leaf *leaf) {
  Digest sum = {};
  int64_t copies = leaf->last_is_copies ? leaf->tiles.items[leaf->tiles.count - 1] : 1;
  for (int64_t i = 0; i < leaf->device_count; i++) {
    int64_t device = leaf->iota.count ? device_iota_at(&leaf->iota, i) : leaf->listed.items[i];
    sum = digest_sum(sum, digest_with((Digest){(uint64_t)(i / copies), 0}, (uint64_t)device));
  }
  return sum;
}

static bool same_integers(Integers a, Integers b) {
  return a.count == b.count && (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

static Digest compact_digest(Check *check, Span text) {
  check->text.count = 0;
  value_compact(&check->text, text);
  return digest_span(text_span(&check->text));
}

// A mesh sharding is only compared with another of its kind, and manual subgroups with others.
static bool leaves_differ(Check *check, const Leaf *a, const Leaf *b) {
  if (a->named.size || b->named.size)
    return a->named.size && b->named.size && (a->rank >= 0 || b->rank >= 0) &&
           !digest_equal(compact_digest(check, a->named), compact_digest(check, b->named));
  bool tiled = span_is(a->kind, "devices");
  if (!span_equal(a->kind, b->kind))
    return !(tiled && a->rank < 0) && !(span_is(b->kind, "devices") && b->rank < 0);
  if (!tiled)
    return span_is(a->kind, "maximal") && !same_integers(a->listed, b->listed);
  if (!same_integers(a->tiles, b->tiles) || a->subgroups != b->subgroups ||
      a->last_is_copies != b->last_is_copies)
    return true;
  bool same_iota = a->iota.count && same_integers(a->iota.sizes, b->iota.sizes) &&
                   same_integers(a->iota.order, b->iota.order);
  return !same_iota && a->device_count <= COMPARED_DEVICE_LIMIT &&
         !digest_equal(placement_digest(a), placement_digest(b));
}

void require_same_sharding(Check *check, Site *first, Site site) {
  const Attribute *attribute = attribute_at(site, "sharding");
  const Sharding *found = attribute ? check->values[attribute->id] : nullptr;
  if (!found)
    return;
  *first = first->instruction ? *first : site;
  const Attribute *first_attribute = attribute_at(*first, "sharding");
  const Sharding *expected = check->values[first_attribute->id];
  uint32_t count = expected->tuple ? expected->count : found->count;
  for (uint32_t i = 0; expected != found && i < count && (!found->tuple || i < found->count); i++)
    REQUIRE(!leaves_differ(check, &expected->leaves[expected->tuple ? i : 0],
                           &found->leaves[found->tuple ? i : 0]),
            "sharding of %%%s: expected %.*s, as on %%%s, found %.*s", site_name(site),
            SPAN_FORMAT(span_clip(first_attribute->value, QUOTE_LIMIT)), site_name(*first),
            SPAN_FORMAT(span_clip(attribute->value, QUOTE_LIMIT)));
}
