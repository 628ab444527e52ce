// A constant's value, or a parameter's number.
#include "parse/shortcuts/pieces.h"

// Null unless the digits are as XLA writes a parameter's number.
HOT_INLINE const Attribute *parameter_number(Parser *parser, Span digits) {
  constexpr int MOST_DIGITS = 5;
  size_t number = 0;
  if (digits.size == 0 || digits.size > MOST_DIGITS || (*digits.data == '0' && digits.size > 1))
    return nullptr;
  for (size_t i = 0; i < digits.size; i++) {
    if (!is_digit(digits.data[i]))
      return nullptr;
    number = number * 10 + (size_t)(digits.data[i] - '0');
  }
  AttributeVector *known = &parser->parameter_numbers;
  while (known->count <= number)
    VECTOR_PUSH(*known, nullptr);
  if (!known->items[number])
    known->items[number] = attribute_of_content(parser, parser->parameter_key, digits);
  return known->items[number];
}

const char *take_content(Parser *parser, const char *at, const Key *key) {
  const char *end = simd_find(at, separators);
  Span content = span_between(at, end);
  const Attribute *attribute =
      *end != ')' ? nullptr
      : key == parser->parameter_key
          ? parameter_number(parser, content)
          : memo_table_find(&parser->attributes, content_hash(key, content), content);
  if (!attribute) {
    point_at(parser, at - 1);
    attribute = parse_content(parser, key);
    end = place_reached(parser);
    // A pattern expects the value to be all that is between the parentheses.
    parser->builder->can_be_pattern &= parser->scanner.here.at == at + attribute->value.size + 1;
  } else {
    end++;
  }
  add_attribute(parser->builder, attribute);
  return end;
}
