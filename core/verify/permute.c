// collective-permute: its pairs, and the form that updates slices in place.
#include "graph/device_groups.h"
#include "verify/operations.h"
#include "verify/readers.h"

// An index is a scalar for each dimension of the buffer; there is one index, or a tuple of them.
static void require_offsets(Check *check, uint32_t position, const Shape *buffer, const Shape *offsets) {
  REQUIRE(is_tuple(offsets), "operand %u: expected a tuple of offsets, found %s", position,
          shown(check, offsets));
  bool several = offsets->element_count > 0 && is_tuple(offsets->elements[0]);
  for (uint32_t i = 0; i < offsets->element_count; i++)
    REQUIRE(several ? is_tuple(offsets->elements[i]) : is_array(offsets->elements[i]),
            "operand %u: expected only offsets or only tuples of them, found %s", position,
            shown(check, offsets));
  for (uint32_t i = 0; i < (several ? offsets->element_count : 1); i++) {
    uint32_t length = (several ? offsets->elements[i] : offsets)->element_count;
    REQUIRE(length == buffer->rank, "operand %u: expected %u offsets, one for each dimension of %s, found %u",
            position, buffer->rank, shown(check, buffer), length);
  }
}

static void require_all_offsets(Check *check, uint32_t buffers_position) {
  uint32_t position = buffers_position + 2;
  const Shape *buffers = operand_shape(check, buffers_position), *offsets = operand_shape(check, position);
  if (!is_tuple(buffers)) {
    require_offsets(check, position, buffers, offsets);
    return;
  }
  REQUIRE(is_tuple(offsets) && offsets->element_count == buffers->element_count,
          "operand %u: expected offsets for each of the %u buffers of operand %u, found %s", position,
          buffers->element_count, buffers_position, shown(check, offsets));
  for (uint32_t i = 0; i < buffers->element_count; i++)
    require_offsets(check, position, buffers->elements[i], offsets->elements[i]);
}

// Operands are the input, the output, and the offsets into each. Gives the number of slices.
static uint32_t check_in_place(Check *check) {
  REQUIRE(operand_count(check) == 4, "operands: expected 4 with slice_sizes, found %u", operand_count(check));
  const Shape *input = operand_shape(check, 0), *output = operand_shape(check, 1);
  REQUIRE(is_tuple(input) ? is_tuple(output) && input->element_count == output->element_count
                          : is_array(input) && is_array(output),
          "operand 1: expected output buffers that pair up with the input, %s, found %s", shown(check, input),
          shown(check, output));
  require_all_offsets(check, 0);
  require_all_offsets(check, 1);
  const Shape *offsets = operand_shape(check, 2);
  return (input->element_count ? offsets->elements[0] : offsets)->element_count;
}

static void check_pairs(Check *check, uint32_t slices) {
  const DeviceGroups *pairs = value_of(check, "source_target_pairs");
  bool partitions = attribute_of(check, "channel_id");
  int64_t limit = partitions ? check->options.partitions : check->options.replicas;
  REQUIRE(pairs->count == 0 || (pairs->smallest == 2 && pairs->largest == 2),
          "source_target_pairs: expected pairs, found a list of %" PRId64,
          pairs->largest == 2 ? pairs->smallest : pairs->largest);
  digest_map_free(&check->tally);
  for (int64_t i = 0; i < 2 * pairs->count; i++) {
    int64_t id = pairs->listed[i / 2].items[i % 2];
    const char *role = i % 2 ? "target" : "source";
    REQUIRE(id >= 0, "source_target_pairs: expected a %s of at least 0, found %" PRId64, role, id);
    REQUIRE(limit == 1 || id < limit,
            "source_target_pairs: expected a %s below the %" PRId64 " %s, found %" PRId64, role, limit,
            partitions ? "partitions" : "replicas", id);
    REQUIRE(check_tally(check, digest_with(number_key(id), (uint64_t)i % 2)) <= slices,
            "source_target_pairs: expected each %s in at most %u of the pairs, found %" PRId64 " in more",
            role, slices, id);
  }
}

const Shape *infer_collective_permute(Check *check) {
  const Attribute *slice_sizes = attribute_of(check, "slice_sizes");
  if (slice_sizes)
    read_now(check, slice_sizes, read_integer_lists);
  check_pairs(check, slice_sizes ? check_in_place(check) : 1);
  const Shape *input = slice_sizes ? operand_shape(check, 0) : array_operands(check, operand_count(check));
  const Shape *output = slice_sizes ? operand_shape(check, 1) : input;
  if (check->opcode == OP_COLLECTIVE_PERMUTE)
    return output;
  // Whatever follows these two in a start's tuple is the backend's.
  const Shape *declared = check->declared;
  uint32_t count = is_tuple(declared) && declared->element_count > 2 ? declared->element_count : 2;
  const Shape **parts = ARENA_NEW(&check->scratch, const Shape *, count);
  for (uint32_t i = 0; i < count; i++)
    parts[i] = i == 0 ? input : i == 1 ? output : declared->elements[i];
  return tuple_of(check, count, parts);
}
