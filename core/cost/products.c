#include "cost/products.h"

#include <math.h>

#include "graph/window.h"

// A longer window is sampled at this many taps, so that a short text never takes long.
constexpr int TAP_LIMIT = 1024;
// Below this, products of two extents fit in 64 bits.
constexpr int64_t EXTENT_LIMIT = 1 << 30;

static double product_of_dimensions(Arena *arena, const Shape *shape, Span listed) {
  Integers dimensions = {};
  double product = 1;
  if (value_integers(listed, arena, &dimensions))
    for (uint32_t i = 0; i < dimensions.count; i++)
      product = limited(product * dimension_size(shape, dimensions.items[i]));
  return product;
}

double dot_flops(Sizes *sizes, Arena *arena, Site dot) {
  double depth =
      product_of_dimensions(arena, site_operand_shape(dot, 0), site_attribute(dot, "lhs_contracting_dims"));
  return 2 * size_of(sizes, dot.instruction->shape).elements * depth;
}

// Each element on the left meets one group on the right, whichever dimension is ragged.
double ragged_dot_flops(Sizes *sizes, Arena *arena, Site dot) {
  static const char *const bound[] = {"rhs_contracting_dims", "rhs_batch_dims", "rhs_group_dims"};
  const Shape *right = site_operand_shape(dot, 1);
  double width = size_of(sizes, right).elements;
  for (size_t i = 0; i < sizeof bound / sizeof *bound; i++)
    width /= larger(product_of_dimensions(arena, right, site_attribute(dot, bound[i])), 1);
  return 2 * size_of(sizes, site_operand_shape(dot, 0)).elements * width;
}

static int64_t divide_down(int64_t a, int64_t b) {
  return a / b - (a % b < 0);
}

static int64_t modulo(int64_t a, int64_t b) {
  return a - divide_down(a, b) * b;
}

// `multiplier * a` leaves the greatest common divisor, modulo b.
typedef struct {
  int64_t divisor, multiplier;
} Bezout;

static Bezout bezout_of(int64_t a, int64_t b) {
  Bezout last = {a, 1}, next = {b, 0};
  while (next.divisor) {
    int64_t quotient = last.divisor / next.divisor;
    Bezout rest = {last.divisor - quotient * next.divisor, last.multiplier - quotient * next.multiplier};
    last = next;
    next = rest;
  }
  return last;
}

// For one tap, the outputs `o` for which `o * stride + shift` is an element of the dilated input.
static int64_t outputs_on_input(WindowDimension window, Bezout bezout, int64_t shift, int64_t inputs,
                                int64_t outputs) {
  int64_t first = shift < 0 ? -divide_down(shift, window.stride) : 0;
  int64_t last = divide_down((inputs - 1) * window.base_dilation - shift, window.stride);
  last = last < outputs ? last : outputs - 1;
  if (last < first || shift % bezout.divisor)
    return 0;
  int64_t period = window.base_dilation / bezout.divisor;
  int64_t phase = modulo(modulo(-shift / bezout.divisor, period) * bezout.multiplier, period);
  return divide_down(last - phase, period) - divide_down(first - 1 - phase, period);
}

static bool within(int64_t value, int64_t least) {
  return value >= least && value < EXTENT_LIMIT;
}

static double useful_pairs(WindowDimension window, double inputs, double taps, double outputs) {
  bool countable = within(window.stride, 1) && within(window.base_dilation, 1) &&
                   within(window.window_dilation, 1) && within(window.low, -EXTENT_LIMIT) &&
                   larger(larger(inputs, taps), outputs) < EXTENT_LIMIT;
  if (!countable || taps == 0)
    return taps * outputs;
  Bezout bezout = bezout_of(window.stride, window.base_dilation);
  int64_t samples = (int64_t)smaller(taps, TAP_LIMIT), pairs = 0;
  for (int64_t sample = 0; sample < samples; sample++) {
    int64_t tap = (2 * sample + 1) * (int64_t)taps / (2 * samples);
    pairs += outputs_on_input(window, bezout, tap * window.window_dilation - window.low, (int64_t)inputs,
                              (int64_t)outputs);
  }
  return round((double)pairs * (taps / (double)samples));
}

double convolution_flops(Arena *arena, Site convolution, const Shape *input, const Shape *kernel,
                         const Shape *output) {
  DimensionLabels labels;
  Window window = {};
  if (dimension_labels_parse(site_attribute(convolution, "dim_labels"), &labels))
    return 0;
  if (labels.spatial_count && window_parse(arena, site_attribute(convolution, "window"), &window))
    return 0;
  double products = dimension_size(kernel, labels.kernel.input_feature) *
                    dimension_size(output, labels.output.feature) *
                    dimension_size(output, labels.output.batch);
  for (uint32_t i = 0; i < labels.spatial_count && i < window.rank; i++) {
    double pairs = useful_pairs(window.dimensions[i], dimension_size(input, labels.input.spatial[i]),
                                dimension_size(kernel, labels.kernel.spatial[i]),
                                dimension_size(output, labels.output.spatial[i]));
    products = limited(products * pairs);
  }
  return 2 * products;
}
