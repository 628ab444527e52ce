#include "cost/donation.h"

// { {output path}: (parameter, {path}, kind), ... } or { (parameter, {path}), ... }
static void read_list(const Module *module, const char *key, Arena *arena, Donations *donations) {
  const Attribute *list = attribute_named(module->attributes, span_of(key));
  Span rest = list ? list->value : SPAN("");
  for (const char *open; (open = memchr(rest.data, '(', rest.size));) {
    rest = span_between(open + 1, span_end(rest));
    Donation donation = {};
    if (value_take_integer(&rest, &donation.parameter) && value_take(&rest, ",") &&
        value_take_integers(&rest, arena, "{}", &donation.path))
      VECTOR_PUSH(*donations, donation);
  }
}

Donations donations_read(const Module *module, Arena *arena) {
  Donations donations = {};
  read_list(module, "input_output_alias", arena, &donations);
  read_list(module, "buffer_donor", arena, &donations);
  return donations;
}
