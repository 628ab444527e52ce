// FLOPs and transcendentals, by the conventions of XLA's cost analysis.
#include <math.h>

#include "cost/meter.h"
#include "cost/products.h"
#include "graph/window.h"

static double operand_elements(Meter *meter, Site site, uint32_t position) {
  return elements_of(meter, site_operand_shape(site, position));
}

// The callee works on scalars, which stay in registers.
static void add_applications(Meter *meter, Site site, const char *key, double times, Work *work) {
  const double *once = callee_summary(meter, site, key)->amounts;
  times = limited(larger(times, 0));
  work->of[WORK_FLOPS] += once[WORK_FLOPS] * times;
  work->of[WORK_TRANSCENDENTALS] += once[WORK_TRANSCENDENTALS] * times;
}

static double window_elements(Meter *meter, Site site) {
  Window window = {};
  double elements = 1;
  if (!window_parse(&meter->scratch, site_attribute(site, "window"), &window))
    for (uint32_t i = 0; i < window.rank; i++)
      elements = limited(elements * larger((double)window.dimensions[i].size, 1));
  return elements;
}

// Four multiply-adds for each element and level.
static double fft_flops(Meter *meter, Site site) {
  Integers lengths = {};
  double levels = 0;
  if (value_integers(site_attribute(site, "fft_length"), &meter->scratch, &lengths))
    for (uint32_t i = 0; i < lengths.count; i++)
      levels += floor(log2(larger((double)lengths.items[i], 1)));
  return 8 * levels * operand_elements(meter, site, 0);
}

static double matrix_order(Site site) {
  const Shape *matrix = site_operand_shape(site, 0);
  return dimension_size(matrix, (int64_t)matrix->rank - 1);
}

static double own_flops(Meter *meter, Site site) {
  const Shape *shape = site.instruction->shape;
  switch (site_opcode(site)) {
  case OP_DOT:
  case OP_DOT_GENERAL:
  case OP_SCALED_DOT: return dot_flops(&meter->sizes, &meter->scratch, site);
  case OP_RAGGED_DOT: return ragged_dot_flops(&meter->sizes, &meter->scratch, site);
  case OP_CONVOLUTION:
    return convolution_flops(&meter->scratch, site, site_operand_shape(site, 0), site_operand_shape(site, 1),
                             shape);
  case OP_FFT: return fft_flops(meter, site);
  case OP_CHOLESKY: return floor(matrix_order(site) * operand_elements(meter, site, 0) / 3);
  case OP_TRIANGULAR_SOLVE: return 2 * matrix_order(site) * operand_elements(meter, site, 1);
  case OP_SORT: {
    double elements = operand_elements(meter, site, 0);
    return elements * ceil(log2(larger(elements, 1)));
  }
  case OP_COLLECTIVE_REDUCE:
  case OP_ALL_REDUCE:
  case OP_ALL_REDUCE_START: return elements_of(meter, shape);
  default: return 0;
  }
}

void add_arithmetic(Meter *meter, Site site, Work *work) {
  double results = elements_of(meter, first_array(site.instruction->shape));
  switch (site_opcode(site)) {
  case OP_MAP: add_applications(meter, site, "to_apply", results, work); break;
  case OP_REDUCE:
    add_applications(meter, site, "to_apply", operand_elements(meter, site, 0) - results, work);
    break;
  case OP_REDUCE_WINDOW:
    add_applications(meter, site, "to_apply", (window_elements(meter, site) - 1) * results, work);
    break;
  case OP_SCATTER:
    add_applications(meter, site, "to_apply",
                     operand_elements(meter, site, site.instruction->operand_count - 1), work);
    break;
  case OP_SELECT_AND_SCATTER: {
    double sources = operand_elements(meter, site, 1);
    add_applications(meter, site, "select", (window_elements(meter, site) - 1) * sources, work);
    add_applications(meter, site, "scatter", sources, work);
    break;
  }
  case OP_RNG:
  case OP_RNG_BIT_GENERATOR:
    work->of[WORK_TRANSCENDENTALS] += elements_of(meter, site.instruction->shape);
    break;
  case OP_BATCH_NORM_GRAD:
  case OP_BATCH_NORM_INFERENCE:
  case OP_BATCH_NORM_TRAINING:
  case OP_SCAN:
  case OP_UNKNOWN: note_gap(&meter->cost.unpriced, site); break;
  default: work->of[WORK_FLOPS] += own_flops(meter, site);
  }
}
