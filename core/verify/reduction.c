// Operations that apply a computation to elements: reductions, map, sort and scan.
#include "verify/callees.h"
#include "verify/operations.h"

constexpr int ANY_PRECISION = COMPATIBLE | IGNORE_PRECISION;

// A tuple's elements, or the shape itself.
typedef struct {
  const Shape *const *items;
  uint32_t count;
} Parts;

static Parts parts_of(const Shape *const *shape) {
  return is_tuple(*shape) ? (Parts){(*shape)->elements, (*shape)->element_count} : (Parts){shape, 1};
}

const Shape *require_reducer(Check *check, const char *key, uint32_t count, const Shape *const *inputs,
                             const Shape *const *initial) {
  const Facts *reducer = callee_taking(check, key, 2 * count);
  Parts results = parts_of(&reducer->result);
  REQUIRE(results.count == count, "results of %s: expected %u, found %u", key, count, results.count);
  for (uint32_t i = 0; i < count; i++) {
    const Shape *result = results.items[i], *element = scalar_of(check, inputs[i]->type);
    REQUIRE(is_scalar(result), "result %u of %s: expected a scalar, found %s", i, key, shown(check, result));
    REQUIRE_MATCH(check, result, parameter_shape(reducer, i), COMPATIBLE,
                  "parameter %u of %s, like its result", i, key);
    REQUIRE_MATCH(check, result, initial[i], ANY_PRECISION, "initial value %u, like the result of %s", i,
                  key);
    REQUIRE_MATCH(check, element, parameter_shape(reducer, count + i), ANY_PRECISION,
                  "parameter %u of %s, an element of input %u", count + i, key, i);
    REQUIRE_MATCH(check, element, result, ANY_PRECISION, "result %u of %s, like an element of its input", i,
                  key);
  }
  return reducer->result;
}

// The first `count` operands are arrays of one size.
static const Shape *require_same_sizes(Check *check, uint32_t count) {
  const Shape *first = array_operand(check, 0, ANY_TYPE);
  for (uint32_t i = 1; i < count; i++) {
    const Shape *operand = array_operand(check, i, ANY_TYPE);
    REQUIRE_MATCH(check, with_type(check, first, operand->type), operand, COMPATIBLE,
                  "operand %u, with the dimensions of operand 0", i);
  }
  return first;
}

static void require_element_parameters(Check *check, const Facts *callee) {
  for (uint32_t i = 0; i < operand_count(check); i++)
    REQUIRE_MATCH(check, scalar_of(check, operand_shape(check, i)->type), parameter_shape(callee, i),
                  as_computed(check), "parameter %u of to_apply, an element of operand %u", i, i);
}

// Checks inputs, initial values and the reducer, and gives the reducer's result.
static const Shape *require_reduction(Check *check) {
  uint32_t count = operand_count(check) / 2;
  REQUIRE(count > 0 && operand_count(check) % 2 == 0,
          "operands: expected inputs and as many initial values, found %u in all", operand_count(check));
  require_same_sizes(check, count);
  const Shape *result =
      require_reducer(check, "to_apply", count, check->operands.items, check->operands.items + count);
  require_element_parameters(check, callee_taking(check, "to_apply", 2 * count));
  return result;
}

// An array of these sizes for each scalar.
static const Shape *arrays_for(Check *check, const Shape *scalars, uint32_t rank,
                               const Dimension *dimensions) {
  Parts parts = parts_of(&scalars);
  const Shape **arrays = ARENA_NEW(&check->scratch, const Shape *, parts.count);
  const Shape *first = array_of(check, parts.items[0]->type, rank, dimensions);
  for (uint32_t i = 0; i < parts.count; i++)
    arrays[i] = with_type(check, first, parts.items[i]->type);
  return is_tuple(scalars) ? tuple_of(check, parts.count, arrays) : first;
}

const Shape *infer_reduce(Check *check) {
  const Shape *scalars = require_reduction(check), *input = operand_shape(check, 0);
  const bool *reduced =
      require_dimensions(check, "dimensions", integers_of(check, "dimensions"), input->rank);
  Dimension *kept = ARENA_NEW(&check->scratch, Dimension, input->rank);
  uint32_t rank = 0;
  for (uint32_t i = 0; i < input->rank; i++)
    if (!reduced[i])
      kept[rank++] = input->dimensions[i];
  return arrays_for(check, scalars, rank, kept);
}

static const Shape *windowed_arrays(Check *check, const Shape *scalars, const Shape *input) {
  require_window_rank(check, input->rank);
  Dimension *dimensions = ARENA_NEW(&check->scratch, Dimension, input->rank);
  for (uint32_t i = 0; i < input->rank; i++)
    dimensions[i] = windowed_dimension(check, i, input->dimensions[i]);
  return arrays_for(check, scalars, input->rank, dimensions);
}

const Shape *infer_reduce_window(Check *check) {
  // Its types are those of the initial values, and not the reducer's.
  bool tupled = is_tuple(require_reduction(check));
  uint32_t count = operand_count(check) / 2;
  const Shape *const *initial = check->operands.items + count;
  return windowed_arrays(check, tupled ? tuple_of(check, count, initial) : initial[0],
                         operand_shape(check, 0));
}

// The computation takes two elements of each of the first `count` operands.
static void require_comparator(Check *check, const char *key, uint32_t count) {
  const Facts *comparator = callee_taking(check, key, 2 * count);
  REQUIRE_MATCH(check, scalar_of(check, TYPE_PRED), comparator->result, COMPATIBLE, "result of %s", key);
  for (uint32_t i = 0; i < 2 * count; i++)
    REQUIRE_MATCH(check, scalar_of(check, operand_shape(check, i / 2)->type), parameter_shape(comparator, i),
                  ANY_PRECISION, "parameter %u of %s, an element of operand %u", i, key, i / 2);
}

const Shape *infer_select_and_scatter(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE), *source = array_operand(check, 1, ANY_TYPE);
  require_comparator(check, "select", 1);
  require_reducer(check, "scatter", 1, &source, &check->operands.items[2]);
  const Shape *windows = windowed_arrays(check, scalar_of(check, operand->type), operand);
  REQUIRE_MATCH(check, windows, source, ANY_PRECISION, "operand 1, a value for each window");
  return operand;
}

const Shape *infer_map(Check *check) {
  require_operands_from(check, 1);
  const Shape *mapped = array_operand(check, 0, ANY_TYPE);
  // A scalar of the same type goes with every element.
  for (uint32_t i = 1; i < operand_count(check); i++) {
    const Shape *operand = array_operand(check, i, ANY_TYPE);
    if ((mapped->rank == 0 || operand->rank == 0) && types_match(mapped, operand, ANY_PRECISION))
      mapped = mapped->rank ? mapped : operand;
    else
      REQUIRE_MATCH(check, with_type(check, mapped, operand->type), operand, COMPATIBLE,
                    "operand %u, with the dimensions of the others", i);
  }
  const Facts *function = callee_taking(check, "to_apply", operand_count(check));
  require_element_parameters(check, function);
  REQUIRE(is_scalar(function->result), "result of to_apply: expected a scalar, found %s",
          shown(check, function->result));
  return with_type(check, mapped, function->result->type);
}

const Shape *infer_sort(Check *check) {
  require_operands_from(check, 1);
  single_dimension(check, require_same_sizes(check, operand_count(check))->rank);
  require_comparator(check, "to_apply", operand_count(check));
  return one_or_tuple(check, operand_count(check), check->operands.items);
}

const Shape *infer_topk(Check *check) {
  const Shape *operand = array_operand(check, 0, ANY_TYPE);
  REQUIRE(operand->rank > 0, "operand 0: expected a rank of at least 1, found %s", shown(check, operand));
  int64_t k = integer_or(check, "k", 0);
  require_fits("k", k, operand, operand->rank - 1);
  Dimension *dimensions;
  const Shape *values = copy_array(check, operand, operand->type, &dimensions);
  dimensions[operand->rank - 1] = (Dimension){k, false};
  return TUPLE(check, values, with_type(check, values, TYPE_S32));
}

// One step's slice, with the scanned dimension put back.
static const Shape *stacked(Check *check, const Shape *slice, int64_t along, Dimension length) {
  REQUIRE(is_array(slice), "to_apply: expected an array for each step, found %s", shown(check, slice));
  require_dimension("dimensions", along, slice->rank + 1);
  Dimension *dimensions;
  const Shape *result = new_array(check, slice->type, slice->rank + 1, &dimensions);
  for (uint32_t i = 0; i <= slice->rank; i++)
    dimensions[i] = i == along ? length : slice->dimensions[i - (i > along)];
  return result;
}

// The first input has the length, or else the first output.
static Dimension scan_length(Check *check, uint32_t inputs, int64_t *along) {
  REQUIRE(inputs > 0 || check->declared, "expected a shape, which a scan without inputs does not imply");
  Parts declared = inputs ? (Parts){check->operands.items, 1} : parts_of(&check->declared);
  REQUIRE(declared.count > 0, "result: expected an output, found ()");
  *along = single_dimension(check, declared.items[0]->rank);
  return declared.items[0]->dimensions[*along];
}

// Operands are inputs and then carries; results are outputs and then carries.
const Shape *infer_scan(Check *check) {
  REQUIRE(
      !check->options.layout_sensitive || flag_of(check, "is_associative"),
      "is_associative: expected true, as other scans become loops before layouts are assigned, found false");
  const Facts *step = callee_taking(check, "to_apply", operand_count(check));
  Parts roots = parts_of(&step->result);
  int64_t carries = integer_or(check, "num_carries", 0), along;
  REQUIRE(carries >= 0 && carries <= operand_count(check) && carries <= roots.count,
          "num_carries: expected at most the %u operands and the %u results of to_apply, found %" PRId64,
          operand_count(check), roots.count, carries);
  uint32_t inputs = operand_count(check) - (uint32_t)carries, outputs = roots.count - (uint32_t)carries;
  REQUIRE(inputs > 0 || outputs > 0, "expected an input or an output, found only carries");
  Dimension length = scan_length(check, inputs, &along);
  unsigned ignored = as_computed(check) & (check->options.layout_sensitive ? ~IGNORE_DYNAMIC : ~0);
  for (uint32_t i = 0; i < operand_count(check); i++) {
    const Shape *parameter = parameter_shape(step, i);
    const Shape *expected = i < inputs ? stacked(check, parameter, along, length) : parameter;
    REQUIRE_MATCH(check, expected, operand_shape(check, i), ignored,
                  "operand %u, by parameter %u of to_apply", i, i);
    if (i >= inputs) // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): one of the last `carries` roots
      REQUIRE_MATCH(check, parameter, roots.items[outputs + i - inputs], ignored,
                    "carry %u that to_apply returns, like the one that it takes", i - inputs);
  }
  const Shape **results = ARENA_NEW(&check->scratch, const Shape *, roots.count);
  for (uint32_t i = 0; i < roots.count; i++)
    results[i] = i < outputs ? stacked(check, roots.items[i], along, length) : roots.items[i];
  bool single = roots.count == 1 && !is_tuple(check->declared ? check->declared : step->result);
  const Shape *result = single ? results[0] : tuple_of(check, roots.count, results);
  if (check->declared)
    REQUIRE_MATCH(check, result, check->declared, ignored, "result");
  return result;
}
