#include "verify/compression.h"

#include "verify/shapes.h"
#include "verify/syntax.h"

constexpr int INPUTS = 2;
constexpr int NO_OPERAND = -1;

// `stored` values of each block along one dimension are kept, and another operand says which.
typedef struct {
  bool present;
  int64_t stored, block, dimension, operand;
} Sparsity;

typedef struct {
  bool present;
  int64_t scale, zero; // operands
  Integers block_sizes;
  const Integers *parts; // for each dimension of the input, those of the scale that make it up
  uint32_t part_count;   // 0: the scale has the input's dimensions
} Scaling;

// Takes `lhs={` or `rhs={` and says which, or takes the brace after the last of them.
static bool next_input(Span *rest, uint32_t *position) {
  if (value_take(rest, "}"))
    return false;
  *position = span_is(take_choice(rest, "lhs rhs"), "rhs");
  expect(rest, "=");
  expect(rest, "{");
  return true;
}

// `1x32`
static Integers take_sizes(Span *rest, Arena *arena) {
  Span token = take_token(rest);
  Integers sizes = {nullptr, (uint32_t)count_bytes(token, 'x') + 1};
  int64_t *items = ARENA_NEW(arena, int64_t, sizes.count);
  const char *start = token.data;
  for (uint32_t i = 0; i < sizes.count; i++) {
    const char *end = i + 1 < sizes.count ? memchr(start, 'x', span_end(token) - start) : span_end(token);
    if (!value_integer(arena_copy_span(arena, span_between(start, end)), &items[i]))
      fail_expected("sizes such as 1x4", token);
    start = end + 1;
  }
  sizes.items = items;
  return sizes;
}

static Sparsity take_sparsity(Span *rest, Arena *arena) {
  Sparsity sparsity = {.present = true, .stored = 1, .block = 1, .operand = NO_OPERAND};
  while (!value_take(rest, "}")) {
    Span key = take_choice(rest, "sparsity dimension stride idx");
    expect(rest, "=");
    if (span_is(key, "sparsity")) {
      Integers ratio = take_sizes(rest, arena);
      REQUIRE(ratio.count == 2 && ratio.items[0] > 0 && ratio.items[1] > 0,
              "expected a sparsity of two positive numbers, such as 1x4");
      sparsity.stored = ratio.items[0];
      sparsity.block = ratio.items[1];
    } else {
      int64_t number = take_integer(rest);
      sparsity.dimension = span_is(key, "dimension") ? number : sparsity.dimension;
      sparsity.operand = span_is(key, "idx") ? number : sparsity.operand;
    }
  }
  return sparsity;
}

const void *read_sparsity(Span *rest, Arena *arena) {
  Sparsity *inputs = ARENA_NEW(arena, Sparsity, INPUTS);
  expect(rest, "{");
  for (uint32_t position; next_input(rest, &position);)
    inputs[position] = take_sparsity(rest, arena);
  return inputs;
}

static Scaling take_scaling(Span *rest, Arena *arena) {
  Scaling scaling = {.present = true, .zero = NO_OPERAND};
  while (!value_take(rest, "}")) {
    Span key = take_choice(rest, "scale_idx zero_idx strides steps block_sizes scale_subdimensions");
    expect(rest, "=");
    if (span_ends_with(key, "_idx")) {
      *(span_is(key, "scale_idx") ? &scaling.scale : &scaling.zero) = take_integer(rest);
    } else if (span_is(key, "scale_subdimensions")) {
      Integers *parts = ARENA_NEW(arena, Integers, count_bytes(*rest, '{'));
      for (scaling.part_count = 0; next_item(rest, "{}", scaling.part_count); scaling.part_count++)
        parts[scaling.part_count] = take_integers(rest, arena, "{}");
      scaling.parts = parts;
    } else {
      Integers sizes = take_sizes(rest, arena);
      scaling.block_sizes = span_is(key, "block_sizes") ? sizes : scaling.block_sizes;
    }
  }
  return scaling;
}

const void *read_block_scaling(Span *rest, Arena *arena) {
  Scaling *inputs = ARENA_NEW(arena, Scaling, INPUTS);
  expect(rest, "{");
  for (uint32_t position; next_input(rest, &position);)
    inputs[position] = take_scaling(rest, arena);
  return inputs;
}

static Sparsity sparsity_of(const Check *check, uint32_t position) {
  const Sparsity *inputs = value_of(check, "sparsity_config");
  return inputs ? inputs[position] : (Sparsity){};
}

// Until jaxlib 0.10, only a kernel's input features could be sparse, and its indices came in a tuple with it.
static bool is_bundled(const Check *check, Sparsity sparsity) {
  return sparsity.present && sparsity.operand == NO_OPERAND && check->opcode == OP_CONVOLUTION;
}

const Shape *compressed_input(Check *check, uint32_t position) {
  const Shape *shape = operand_shape(check, position);
  bool paired = is_bundled(check, sparsity_of(check, position)) && is_tuple(shape) &&
                shape->element_count == 2 && is_array(shape->elements[0]);
  return paired ? shape->elements[0] : array_operand(check, position, ANY_TYPE);
}

int64_t dense_size(Check *check, uint32_t position, int64_t dimension) {
  Sparsity sparsity = sparsity_of(check, position);
  int64_t size = size_of(compressed_input(check, position), dimension);
  if (is_bundled(check, sparsity) ? position == 0 : !sparsity.present || sparsity.dimension != dimension)
    return size;
  REQUIRE(size % sparsity.stored == 0,
          "operand %u: expected a multiple of the %" PRId64 " values of a block in sparse dimension %" PRId64
          ", found %" PRId64,
          position, sparsity.stored, dimension, size);
  return size_product(size / sparsity.stored, sparsity.block);
}

static const Shape *claim_operand(Check *check, const char *key, int64_t position, bool *claimed) {
  REQUIRE(position >= INPUTS && position < operand_count(check),
          "%s: expected an operand in [2, %u), found %" PRId64, key, operand_count(check), position);
  REQUIRE(!claimed[position], "%s: expected an operand that has no other role, found %" PRId64, key,
          position);
  claimed[position] = true;
  return array_operand(check, (uint32_t)position, ANY_TYPE);
}

// How many scales there are along each of the input's dimensions.
static const int64_t *scale_counts(Check *check, const Scaling *scaling, const Shape *scale, uint32_t rank) {
  uint32_t found = scaling->part_count ? scaling->part_count : scale->rank;
  REQUIRE(found == rank,
          "operand %" PRId64 ": expected scales along the %u dimensions of its input, found %u",
          scaling->scale, rank, found);
  int64_t *counts = ARENA_NEW(&check->scratch, int64_t, rank);
  bool *named = ARENA_NEW(&check->scratch, bool, scale->rank);
  uint32_t named_count = 0;
  for (int64_t i = 0; i < rank; i++) {
    Integers part = scaling->part_count ? scaling->parts[i] : (Integers){&i, 1};
    claim_dimensions("scale_subdimensions", part, scale->rank, named);
    named_count += part.count;
    counts[i] = 1;
    for (uint32_t k = 0; k < part.count; k++)
      counts[i] = size_product(counts[i], size_of(scale, part.items[k]));
  }
  REQUIRE(named_count == scale->rank, "scale_subdimensions: expected all %u of the scale's, found %u",
          scale->rank, named_count);
  return counts;
}

// Scales share a dimension out evenly, unless the size of a block is given.
static void require_scaling(Check *check, const Scaling *scaling, const Shape *input, bool *claimed) {
  const Shape *scale = claim_operand(check, "scale_idx", scaling->scale, claimed);
  if (scaling->zero != NO_OPERAND) {
    const Shape *zero = claim_operand(check, "zero_idx", scaling->zero, claimed);
    REQUIRE_MATCH(check, with_type(check, scale, zero->type), zero, COMPATIBLE,
                  "operand %" PRId64 ", a zero point for each scale", scaling->zero);
  }
  const int64_t *counts = scale_counts(check, scaling, scale, input->rank);
  Integers blocks = scaling->block_sizes;
  REQUIRE(blocks.count == 0 || blocks.count == input->rank, "block_sizes: expected %u, found %u", input->rank,
          blocks.count);
  for (uint32_t i = 0; i < input->rank; i++) {
    REQUIRE(blocks.count == 0 || blocks.items[i] > 0, "block_sizes: expected at least 1, found %" PRId64,
            blocks.items[i]);
    REQUIRE(counts[i] > 0 && (blocks.count > 0 || size_of(input, i) % counts[i] == 0),
            "operand %" PRId64 ": expected a size that divides %" PRId64 " in dimension %u, found %" PRId64,
            scaling->scale, size_of(input, i), i, counts[i]);
  }
}

void require_compression(Check *check) {
  require_operands_from(check, INPUTS);
  const Scaling *scalings = value_of(check, "block_scaling_config");
  bool *claimed = ARENA_NEW(&check->scratch, bool, operand_count(check));
  for (uint32_t i = 0; i < INPUTS; i++) {
    Sparsity sparsity = sparsity_of(check, i);
    if (sparsity.present && !is_bundled(check, sparsity))
      claim_operand(check, "sparsity_config", sparsity.operand, claimed);
    if (scalings && scalings[i].present)
      require_scaling(check, &scalings[i], compressed_input(check, i), claimed);
  }
  for (uint32_t i = INPUTS; i < operand_count(check); i++)
    REQUIRE(claimed[i], "operand %u: expected a role in sparsity_config or block_scaling_config, found none",
            i);
}
