// Operations that rearrange, cut or extend an array without computing anything.
#include "graph/window.h"
#include "verify/layouts.h"
#include "verify/operations.h"
#include "verify/readers.h"

static bool reads_a_constant(Site site) {
  constexpr int COPY_LIMIT = 64;
  for (int i = 0;
       i < COPY_LIMIT && (i == 0 || site_opcode(site) == OP_COPY) && site.instruction->operand_count == 1;
       i++)
    site = site_known_operand(site, 0);
  return site_opcode(site) == OP_CONSTANT;
}

// Before layouts are assigned, a bitcast can be anything.
const Shape *infer_bitcast(Check *check) {
  const Shape *operand = operand_shape(check, 0), *result = check->declared;
  if (!check->options.layout_sensitive)
    return result;
  require_same_bytes(check, "result", operand, result);
  REQUIRE((memory_space(operand) == HOST_MEMORY) == (memory_space(result) == HOST_MEMORY) ||
              reads_a_constant(focus_site(check)),
          "memory space: expected the operand and the result both in host memory or both outside it, "
          "found S(%" PRId64 ") and S(%" PRId64 ")",
          memory_space(operand), memory_space(result));
  return result;
}

// Where the shape is left out, XLA reads `dimensions` as the sizes of new leading dimensions too.
static const Shape *implied_broadcast(Check *check, const Shape *operand) {
  Integers sizes = integers_of(check, "dimensions");
  Dimension *dimensions;
  const Shape *result = new_array(check, operand->type, sizes.count + operand->rank, &dimensions);
  for (uint32_t i = 0; i < result->rank; i++)
    dimensions[i] =
        i < sizes.count ? (Dimension){sizes.items[i], false} : operand->dimensions[i - sizes.count];
  return result;
}

const Shape *infer_broadcast(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE);
  const Shape *result = check->declared ? array_result(check, ANY_TYPE) : implied_broadcast(check, operand);
  Integers places = exact_integers(check, "dimensions", operand->rank);
  require_dimensions(check, "dimensions", places, result->rank);
  Dimension *dimensions;
  const Shape *expected = copy_array(check, result, operand->type, &dimensions);
  for (uint32_t i = 0; i < places.count; i++)
    dimensions[places.items[i]] = operand->dimensions[i];
  REQUIRE_MATCH(check, expected, result, as_computed(check), "result");
  return expected;
}

const Shape *infer_reshape(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE), *result = array_result(check, ANY_TYPE);
  REQUIRE(elements_in(operand) == elements_in(result),
          "result: expected %" PRId64 " elements, as in %s, found %" PRId64 " in %s", elements_in(operand),
          shown(check, operand), elements_in(result), shown(check, result));
  int64_t inferred = integer_or(check, "inferred_dimension", -1);
  if (inferred != -1)
    require_dimension("inferred_dimension", inferred, result->rank);
  return with_type(check, result, operand->type);
}

const Shape *infer_dynamic_reshape(Check *check) {
  require_operands_from(check, 1);
  const Shape *result = infer_reshape(check);
  REQUIRE(operand_count(check) == result->rank + 1,
          "operands: expected %u, the array and a size for each dimension of the result, found %u",
          result->rank + 1, operand_count(check));
  for (uint32_t i = 1; i < operand_count(check); i++)
    REQUIRE_MATCH(check, scalar_of(check, TYPE_S32), operand_shape(check, i), COMPATIBLE,
                  "operand %u, a size", i);
  return result;
}

const Shape *infer_transpose(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE);
  Integers order = exact_integers(check, "dimensions", operand->rank);
  require_dimensions(check, "dimensions", order, operand->rank);
  Dimension *dimensions;
  const Shape *result = new_array(check, operand->type, operand->rank, &dimensions);
  for (uint32_t i = 0; i < operand->rank; i++)
    dimensions[i] = operand->dimensions[order.items[i]];
  return result;
}

const Shape *infer_reverse(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE);
  require_dimensions(check, "dimensions", integers_of(check, "dimensions"), operand->rank);
  return operand;
}

const Shape *infer_shuffle(Check *check) {
  require_choice(check, "mode", "rotate");
  REQUIRE(attribute_of(check, "shifts"), "expected the attribute shifts, found none");
  uint32_t count = integers_of(check, "dimensions").count;
  REQUIRE(count > 0, "dimensions: expected at least one, found none");
  exact_integers(check, "shifts", count);
  return infer_reverse(check);
}

const Shape *infer_concatenate(Check *check) {
  require_operands_from(check, 1);
  const Shape *first = array_operand(check, 0, ANY_TYPE), *widest = first;
  int64_t along = single_dimension(check, first->rank);
  Dimension *dimensions, total = {};
  const Shape *result = copy_array(check, first, first->type, &dimensions);
  for (uint32_t i = 0; i < operand_count(check); i++) {
    const Shape *piece = array_operand(check, i, ANY_TYPE);
    if (piece->rank == first->rank)
      dimensions[along] = piece->dimensions[along];
    REQUIRE_MATCH(check, result, piece, as_computed(check),
                  "operand %u, like operand 0 but for dimension %" PRId64, i, along);
    total =
        (Dimension){size_sum(total.size, dimensions[along].size), total.dynamic || dimensions[along].dynamic};
    widest = wider_of(widest, piece);
  }
  dimensions[along] = total;
  return with_type(check, result, widest->type);
}

const Shape *infer_pad(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE), *filler = operand_shape(check, 1);
  const Padding *padding = value_of(check, "padding");
  REQUIRE_MATCH(check, scalar_of(check, operand->type), filler, as_computed(check),
                "operand 1, the padding value");
  REQUIRE(padding->rank == operand->rank, "padding: expected %u dimensions, found %u", operand->rank,
          padding->rank);
  Dimension *dimensions;
  const Shape *result = copy_array(check, operand, wider_of(operand, filler)->type, &dimensions);
  for (uint32_t i = 0; i < operand->rank; i++) {
    PaddingDimension pad = padding->dimensions[i];
    int64_t size = dimensions[i].size;
    REQUIRE(pad.interior >= 0,
            "padding: expected interior padding of at least 0 in dimension %u, found %" PRId64, i,
            pad.interior);
    size = size_sum(size_sum(size, size_product(size ? size - 1 : 0, pad.interior)),
                    size_sum(pad.low, pad.high));
    REQUIRE(size >= 0, "padding: expected it to leave dimension %u a size of at least 0, found %" PRId64, i,
            size);
    dimensions[i].size = size;
  }
  return result;
}

const Shape *infer_slice(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE);
  const SliceRanges *ranges = value_of(check, "slice");
  REQUIRE(ranges->count == operand->rank, "slice: expected %u ranges, found %u", operand->rank,
          ranges->count);
  Dimension *dimensions;
  const Shape *result = copy_array(check, operand, operand->type, &dimensions);
  for (uint32_t i = 0; i < operand->rank; i++) {
    SliceRange range = ranges->items[i];
    REQUIRE(range.start >= 0 && range.start <= range.limit && range.limit <= dimensions[i].size,
            "slice: expected 0 <= start <= limit <= %" PRId64 " in dimension %u, found [%" PRId64 ":%" PRId64
            "]",
            dimensions[i].size, i, range.start, range.limit);
    REQUIRE(range.stride > 0, "slice: expected a positive stride in dimension %u, found %" PRId64, i,
            range.stride);
    int64_t length = range.limit - range.start;
    dimensions[i].size = length / range.stride + (length % range.stride != 0);
  }
  return result;
}

// A scalar for each dimension, or one vector of them all.
static void require_start_indices(Check *check, uint32_t first, uint32_t rank) {
  uint32_t count = operand_count(check) - first;
  if (count == 1 && operand_shape(check, first)->rank == 1) {
    int64_t length = size_of(array_operand(check, first, INTEGERS), 0);
    REQUIRE(length == rank, "operand %u: expected %u start indices, found %" PRId64, first, rank, length);
    return;
  }
  REQUIRE(count == rank, "operands: expected %u start indices, one for each dimension, found %u", rank,
          count);
  const Shape *index = count ? scalar_of(check, array_operand(check, first, INTEGERS)->type) : nullptr;
  for (uint32_t i = first; i < first + count; i++)
    REQUIRE_MATCH(check, index, operand_shape(check, i), COMPATIBLE, "operand %u, a start index", i);
}

// Whether a buffer may stand here has been checked.
static const Shape *sliced_array(Check *check) {
  const Shape *stored = operand_shape(check, 0);
  return stored->kind == SHAPE_BUFFER ? without_buffer(stored) : array_operand(check, 0, ANY_TYPE);
}

const Shape *infer_dynamic_slice(Check *check) {
  require_operands_from(check, 1);
  const Shape *operand = sliced_array(check);
  require_start_indices(check, 1, operand->rank);
  Integers sizes = exact_integers(check, "dynamic_slice_sizes", operand->rank);
  Dimension *dimensions;
  const Shape *result = new_array(check, operand->type, operand->rank, &dimensions);
  for (uint32_t i = 0; i < operand->rank; i++) {
    require_fits("dynamic_slice_sizes", sizes.items[i], operand, i);
    dimensions[i].size = sizes.items[i];
  }
  return result;
}

// A dimension that is replaced in full by a dynamic one becomes dynamic.
static const Shape *updated(Check *check, const Shape *operand, const Shape *update) {
  Dimension *dimensions;
  const Shape *result = copy_array(check, operand, operand->type, &dimensions);
  for (uint32_t i = 0; i < operand->rank; i++)
    dimensions[i].dynamic |= update->dimensions[i].dynamic && size_of(update, i) == size_of(operand, i);
  return result;
}

// The update is made in place, so the result is the operand in all respects, whatever precisions may mix.
const Shape *infer_dynamic_update_slice(Check *check) {
  require_operands_from(check, 2);
  const Shape *stored = operand_shape(check, 0), *update = array_operand(check, 1, ANY_TYPE);
  const Shape *operand = sliced_array(check);
  require_start_indices(check, 2, operand->rank);
  REQUIRE(update->rank == operand->rank && types_match(operand, update, as_computed(check)),
          "operand 1: expected an update with the type and rank of %s, found %s", shown(check, operand),
          shown(check, update));
  for (uint32_t i = 0; i < operand->rank; i++)
    require_fits("operand 1, the update", size_of(update, i), operand, i);
  // Tiles and memory spaces are not carried all the way into fusion bodies.
  bool fused = facts_of(check, check->computation)->fusion.instruction;
  unsigned ignored = fused ? IGNORE_TILES | IGNORE_MEMORY_SPACE : 0;
  const Shape *result = stored == operand ? updated(check, operand, update) : stored;
  REQUIRE_MATCH(check, result, check->declared, as_stored(check, ignored),
                "result, which is operand 0 updated");
  return result;
}

static int64_t resizable_dimension(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE);
  int64_t dimension = single_dimension(check, operand->rank);
  REQUIRE(size_of(operand, dimension) <= INT32_MAX,
          "operand 0: expected a size that fits s32, found %" PRId64, size_of(operand, dimension));
  return dimension;
}

const Shape *infer_get_dimension_size(Check *check) {
  resizable_dimension(check);
  return scalar_of(check, TYPE_S32);
}

const Shape *infer_set_dimension_size(Check *check) {
  int64_t dimension = resizable_dimension(check);
  REQUIRE_MATCH(check, scalar_of(check, TYPE_S32), operand_shape(check, 1), COMPATIBLE,
                "operand 1, the size");
  Dimension *dimensions;
  const Shape *result =
      copy_array(check, operand_shape(check, 0), operand_shape(check, 0)->type, &dimensions);
  dimensions[dimension].dynamic = true;
  return result;
}
