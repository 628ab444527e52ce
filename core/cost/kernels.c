// Custom calls: the cost that a kernel states, and the libraries whose work the dump describes.
#include "cost/meter.h"
#include "cost/products.h"
#include "graph/field.h"
#include "graph/value.h"

// JSON has it as a number, or as a string once a backend has rewritten it.
static double amount_in(Meter *meter, const Field *field) {
  double amount = field ? strtod(arena_copy_span(&meter->scratch, field->text).data, nullptr) : 0;
  return amount > 0 ? limited(amount) : 0;
}

static Field config_of(Meter *meter, Site site) {
  return field_parse(&meter->scratch, SPAN("backend_config"), site_attribute(site, "backend_config"));
}

static bool price_pallas(Meter *meter, Site site, Work *work) {
  Field config = config_of(meter, site);
  const Field *estimate = field_at(&config, "custom_call_config.cost_estimate");
  work->of[WORK_FLOPS] = amount_in(meter, field_child(estimate, SPAN("flops")));
  work->of[WORK_TRANSCENDENTALS] = amount_in(meter, field_child(estimate, SPAN("transcendentals")));
  work->of[WORK_BYTES] = amount_in(meter, field_child(estimate, SPAN("bytes_accessed")));
  return estimate != nullptr;
}

static bool price_cublas(Meter *meter, Site site, Work *work) {
  Field config = config_of(meter, site);
  // Older dumps have the product's own settings at the top.
  const Field *gemm = field_at(&config, "gemm_backend_config");
  const Field *contracting =
      field_at(gemm ? gemm : &config, "dot_dimension_numbers.lhs_contracting_dimensions");
  if (!contracting)
    return false;
  double products = elements_of(meter, first_array(site.instruction->shape));
  for (uint32_t i = 0; i < contracting->child_count; i++) {
    int64_t dimension = -1;
    value_integer(contracting->children[i].text, &dimension);
    products = limited(products * dimension_size(site_operand_shape(site, 0), dimension));
  }
  work->of[WORK_FLOPS] = 2 * products;
  return true;
}

static bool price_cudnn_convolution(Meter *meter, Site site, Span target, Work *work) {
  const Shape *first = site_operand_shape(site, 0), *second = site_operand_shape(site, 1);
  const Shape *result = first_array(site.instruction->shape);
  double *flops = &work->of[WORK_FLOPS];
  if (span_ends_with(target, "BackwardInput"))
    *flops = convolution_flops(&meter->scratch, site, result, second, first);
  else if (span_ends_with(target, "BackwardFilter"))
    *flops = convolution_flops(&meter->scratch, site, first, result, second);
  else
    *flops = convolution_flops(&meter->scratch, site, first, second, result);
  return site_attribute(site, "dim_labels").size > 0;
}

static bool price(Meter *meter, Site site, Span target, Work *work) {
  if (span_is(target, "tpu_custom_call"))
    return price_pallas(meter, site, work);
  if (span_is(target, "__cublas$gemm") || span_starts_with(target, "__cublas$lt$matmul"))
    return price_cublas(meter, site, work);
  return span_starts_with(target, "__cudnn$conv") && price_cudnn_convolution(meter, site, target, work);
}

void add_custom_call(Meter *meter, Site site, Work *work) {
  Span target = operation_target(site);
  if (target_is_annotation(target))
    return;
  meter->cost.kernels++;
  Work own = {};
  if (!price(meter, site, target, &own))
    note_gap(&meter->cost.unpriced, site);
  work->of[WORK_FLOPS] += own.of[WORK_FLOPS];
  work->of[WORK_TRANSCENDENTALS] += own.of[WORK_TRANSCENDENTALS];
  work->of[WORK_BYTES] += own.of[WORK_BYTES] > 0 ? own.of[WORK_BYTES] : bytes_accessed(meter, site);
}
