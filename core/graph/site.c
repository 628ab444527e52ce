#include "graph/site.h"

#include "graph/value.h"

const Shape *site_operand_shape(Site site, uint32_t position) {
  Site operand = site_operand(site, position);
  return operand.instruction ? operand.instruction->shape : &omitted_shape;
}

int64_t site_integer(Site site, const char *key) {
  int64_t integer = 0;
  return value_integer(site_attribute(site, key), &integer) ? integer : -1;
}
