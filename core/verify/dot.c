// Matrix products: plain, compressed, ragged and scaled.
#include <strings.h>

#include "verify/compression.h"
#include "verify/operations.h"
#include "verify/syntax.h"

typedef struct {
  const Shape *shape;
  Integers batch, contracting;
  bool *bound; // the dimensions that are not free
} Side;

static Side read_side(Check *check, uint32_t position, const char *batch_key, const char *contracting_key) {
  Side side = {array_operand(check, position, ANY_TYPE), integers_of(check, batch_key),
               integers_of(check, contracting_key), nullptr};
  side.bound = require_dimensions(check, batch_key, side.batch, side.shape->rank);
  claim_dimensions(contracting_key, side.contracting, side.shape->rank, side.bound);
  return side;
}

static void require_paired(Check *check, const Side *lhs, const Side *rhs, bool contracting) {
  const char *role = contracting ? "contracting" : "batch";
  Integers left = contracting ? lhs->contracting : lhs->batch,
           right = contracting ? rhs->contracting : rhs->batch;
  REQUIRE(left.count == right.count, "rhs_%s_dims: expected %u, as many as the lhs has, found %u", role,
          left.count, right.count);
  for (uint32_t i = 0; i < left.count; i++) {
    int64_t expected = contracting ? dense_size(check, 0, left.items[i]) : size_of(lhs->shape, left.items[i]);
    int64_t found = contracting ? dense_size(check, 1, right.items[i]) : size_of(rhs->shape, right.items[i]);
    REQUIRE(expected == found,
            "operand 1: expected size %" PRId64 " in %s dimension %" PRId64 ", as in dimension %" PRId64
            " of operand 0, found %" PRId64,
            expected, role, right.items[i], left.items[i], found);
  }
}

// New algorithms come with new hardware.
static const void *read_algorithm(Span *rest, Arena *) {
  Span name = take_token(rest);
  if (name.size < 4 || (strncasecmp(name.data, "dot_", 4) != 0 && strncasecmp(name.data, "unset", 5) != 0))
    fail_expected("an algorithm such as dot_bf16_bf16_f32", name);
  return nullptr;
}

ElementType product_type(Check *check) {
  const Attribute *algorithm = attribute_of(check, "algorithm");
  if (algorithm)
    read_now(check, algorithm, read_algorithm);
  return (check->declared ? array_result(check, ANY_TYPE)
                          : wider_of(compressed_input(check, 0), compressed_input(check, 1)))
      ->type;
}

static void read_sides(Check *check, Side *lhs, Side *rhs) {
  *lhs = read_side(check, 0, "lhs_batch_dims", "lhs_contracting_dims");
  *rhs = read_side(check, 1, "rhs_batch_dims", "rhs_contracting_dims");
  require_paired(check, lhs, rhs, true);
  require_paired(check, lhs, rhs, false);
}

static uint32_t add_free_dimensions(const Side *side, Dimension *dimensions, uint32_t count) {
  for (uint32_t i = 0; i < side->shape->rank; i++)
    if (!side->bound[i])
      dimensions[count++] = side->shape->dimensions[i];
  return count;
}

// `leading`, if there is one, then the batch dimensions, then the free ones of each side.
static const Shape *product_shape(Check *check, const Side *lhs, const Side *rhs, const Dimension *leading) {
  Dimension *all = ARENA_NEW(&check->scratch, Dimension, (size_t)lhs->shape->rank + rhs->shape->rank + 1);
  uint32_t rank = 0;
  if (leading)
    all[rank++] = *leading;
  for (uint32_t i = 0; i < lhs->batch.count; i++)
    all[rank++] = lhs->shape->dimensions[lhs->batch.items[i]];
  rank = add_free_dimensions(rhs, all, add_free_dimensions(lhs, all, rank));
  return array_of(check, product_type(check), rank, all);
}

const Shape *infer_dot(Check *check) {
  require_compression(check);
  Side lhs, rhs;
  read_sides(check, &lhs, &rhs);
  return product_shape(check, &lhs, &rhs, nullptr);
}

const Shape *infer_dot_general(Check *check) {
  require_operands_from(check, 3);
  int64_t precisions = integer_or(check, "operand_precision", 2);
  REQUIRE(precisions == 2, "operand_precision: expected a list of 2, found %" PRId64, precisions);
  return infer_dot(check);
}

// Its place in the list, or the length of the list.
static uint32_t place_in(Integers list, int64_t item) {
  uint32_t place = 0;
  while (place < list.count && list.items[place] != item)
    place++;
  return place;
}

// One list of sizes serves all; or there is a list for each index into the batch dimensions and into those
// of the ragged dimension's own kind that come before it.
static void require_group_sizes(Check *check, const Side *lhs, int64_t ragged, const Shape *sizes) {
  if (sizes->rank == 1)
    return;
  Dimension *all = ARENA_NEW(&check->scratch, Dimension, (size_t)lhs->shape->rank + 1);
  uint32_t rank = 0, among_batch = place_in(lhs->batch, ragged),
           among_contracting = place_in(lhs->contracting, ragged);
  for (uint32_t i = 0; i < among_batch; i++)
    all[rank++] = lhs->shape->dimensions[lhs->batch.items[i]];
  for (uint32_t i = 0; among_contracting < lhs->contracting.count && i < among_contracting; i++)
    all[rank++] = lhs->shape->dimensions[lhs->contracting.items[i]];
  for (int64_t i = 0; !lhs->bound[ragged] && i < ragged; i++)
    if (!lhs->bound[i])
      all[rank++] = lhs->shape->dimensions[i];
  all[rank++] = sizes->dimensions[sizes->rank - 1];
  const Shape *expected = array_of(check, sizes->type, rank, all);
  REQUIRE_MATCH(check, expected, sizes, COMPATIBLE, "operand 2, the group sizes");
}

const Shape *infer_ragged_dot(Check *check) {
  Side lhs, rhs;
  read_sides(check, &lhs, &rhs);
  const Shape *sizes = array_operand(check, 2, INTEGERS);
  REQUIRE(sizes->rank > 0, "operand 2: expected a list of group sizes, found %s", shown(check, sizes));
  int64_t ragged = exact_integers(check, "lhs_ragged_dims", 1).items[0];
  require_dimension("lhs_ragged_dims", ragged, lhs.shape->rank);
  require_group_sizes(check, &lhs, ragged, sizes);
  const Dimension *groups = &sizes->dimensions[sizes->rank - 1];
  // Only a free ragged dimension has a matrix of its own for each group.
  Integers grouped = exact_integers(check, "rhs_group_dims", !lhs.bound[ragged]);
  claim_dimensions("rhs_group_dims", grouped, rhs.shape->rank, rhs.bound);
  for (uint32_t i = 0; i < grouped.count; i++)
    REQUIRE(size_of(rhs.shape, grouped.items[i]) == groups->size,
            "operand 1: expected %" PRId64 " groups, as operand 2 has, found %" PRId64, groups->size,
            size_of(rhs.shape, grouped.items[i]));
  return product_shape(check, &lhs, &rhs,
                       place_in(lhs.contracting, ragged) < lhs.contracting.count ? groups : nullptr);
}

// A single bf16 beside a bf16 operand says that the operand has no scale.
static bool is_placeholder(const Shape *operand, const Shape *scale) {
  return operand->type == TYPE_BF16 && scale->type == TYPE_BF16 && elements_in(scale) == 1 &&
         elements_in(operand) != 1;
}

static void require_scale(Check *check, const Side *side, uint32_t position) {
  const Shape *operand = side->shape, *scale = array_operand(check, position, ANY_TYPE);
  if (is_placeholder(operand, scale))
    return;
  REQUIRE(scale->rank == operand->rank, "operand %u: expected a scale of rank %u, like its operand, found %s",
          position, operand->rank, shown(check, scale));
  REQUIRE(side->contracting.count == 1, "contracting dimensions of a scaled operand: expected 1, found %u",
          side->contracting.count);
  for (uint32_t i = 0; i < scale->rank; i++)
    REQUIRE(size_of(scale, i) > 0 && size_of(operand, i) % size_of(scale, i) == 0,
            "operand %u: expected a size that divides %" PRId64 " in dimension %u, found %" PRId64, position,
            size_of(operand, i), i, size_of(scale, i));
}

const Shape *infer_scaled_dot(Check *check) {
  Side lhs, rhs;
  read_sides(check, &lhs, &rhs);
  require_scale(check, &lhs, 2);
  require_scale(check, &rhs, 3);
  REQUIRE(operand_shape(check, 2)->rank > 0 || operand_shape(check, 3)->rank > 0,
          "operands 2 and 3: expected a scale that is not a scalar, found two scalars");
  return product_shape(check, &lhs, &rhs, nullptr);
}
