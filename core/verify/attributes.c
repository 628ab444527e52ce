#include "verify/attributes.h"

#include "graph/field.h"
#include "verify/operations.h"
#include "verify/shapes.h"
#include "verify/syntax.h"

static const char common_keys[] = "metadata sharding frontend_attributes backend_config statistics origin";

typedef enum { NOT_LOOKED_UP, MISPLACED, ALLOWED, NOVEL } Placement;

struct KeyFacts {
  const AttributeSyntax *syntax;
  uint8_t placements[OP_UNKNOWN + 1];
};

typedef struct {
  const AttributeSyntax *syntax;
  Span rest;
  Arena *arena;
  const void *value;
} Reading;

static void read_whole(void *context) {
  Reading *reading = context;
  if (reading->syntax->read) {
    reading->value = reading->syntax->read(&reading->rest, reading->arena);
  } else {
    Span choice = take_choice(&reading->rest, reading->syntax->choices);
    reading->value = arena_copy(reading->arena, &choice, sizeof choice);
  }
  expect_end(&reading->rest);
}

bool attribute_read(Check *check, const Attribute *attribute, const AttributeSyntax *syntax) {
  if (check->values[attribute->id] || (!syntax->read && !syntax->choices))
    return true;
  Reading reading = {syntax, attribute->value, &check->lasting, nullptr};
  const char *problem = problem_of(check, read_whole, &reading);
  if (problem)
    check_report(check, "%s: %s", syntax->key, problem);
  else
    check->values[attribute->id] = reading.value ? reading.value : attribute;
  return !problem;
}

static const void *read_as(Check *check, const Attribute *attribute, AttributeSyntax syntax) {
  Reading reading = {&syntax, attribute->value, &check->scratch, nullptr};
  const char *problem = problem_of(check, read_whole, &reading);
  REQUIRE(!problem, "%.*s: %s", SPAN_FORMAT(attribute->key), problem);
  return reading.value;
}

const void *read_now(Check *check, const Attribute *attribute, Reader *read) {
  return read_as(check, attribute, (AttributeSyntax){.read = read});
}

void require_choice(Check *check, const char *key, const char *words) {
  const Attribute *attribute = attribute_of(check, key);
  if (attribute)
    read_as(check, attribute, (AttributeSyntax){.choices = words});
}

static Placement look_up_placement(Opcode opcode, Span key, bool known) {
  if (words_have(common_keys, key))
    return ALLOWED;
  if (!known || opcode == OP_UNKNOWN)
    return NOVEL;
  const Operation *operation = &operation_table[opcode];
  return words_have(operation->required, key) || words_have(operation->optional, key) ? ALLOWED : MISPLACED;
}

static const KeyFacts *key_facts(Check *check, const Attribute *attribute) {
  while (check->keys.count <= attribute->key_id)
    VECTOR_PUSH(check->keys, nullptr);
  KeyFacts *facts = check->keys.items[attribute->key_id];
  if (!facts) {
    facts = check->keys.items[attribute->key_id] = ARENA_NEW(&check->lasting, KeyFacts, 1);
    facts->syntax = instruction_attribute_syntax(attribute->key);
  }
  if (facts->placements[check->opcode] == NOT_LOOKED_UP)
    facts->placements[check->opcode] = look_up_placement(check->opcode, attribute->key, facts->syntax);
  return facts;
}

static bool report_missing(Check *check) {
  const char *required = operation_table[check->opcode].required;
  bool missing = false;
  for (Span keys = span_of(required ? required : ""), key; words_take(&keys, &key);) {
    if (!attribute_named(check->attributes, key)) {
      check_report(check, "expected the attribute %.*s, found none", SPAN_FORMAT(key));
      missing = true;
    }
  }
  return missing;
}

AttributeReview attributes_review(Check *check) {
  AttributeReview review = {.valid = !report_missing(check)};
  for (uint32_t i = 0; i < check->attributes.count; i++) {
    const Attribute *attribute = check->attributes.items[i];
    const KeyFacts *key = key_facts(check, attribute);
    Placement placement = key->placements[check->opcode];
    if (placement == MISPLACED) {
      check_report(check, "%s is not an attribute of %s", key->syntax->key,
                   opcode_table[check->opcode].name.data);
    } else if (placement == ALLOWED) {
      // No operation depends on a common attribute, so its rule can run whatever is wrong with one.
      if (!attribute_read(check, attribute, key->syntax) && !words_have(common_keys, attribute->key))
        review.valid = false;
    } else if (check->opcode != OP_UNKNOWN) {
      check_note_novelty(check, "attribute", attribute->key);
      review.unknown = true;
    }
  }
  return review;
}

Integers exact_integers(const Check *check, const char *key, uint32_t count) {
  Integers integers = integers_of(check, key);
  REQUIRE(integers.count == count, "%s: expected a list of %u, found %u", key, count, integers.count);
  return integers;
}

int64_t single_dimension(const Check *check, uint32_t rank) {
  int64_t dimension = exact_integers(check, "dimensions", 1).items[0];
  require_dimension("dimensions", dimension, rank);
  return dimension;
}

bool flag_at(Site site, const char *key) {
  return span_is(site_attribute(site, key), "true");
}

Span string_at(Check *check, Site site, const char *key) {
  Span rest = site_attribute(site, key), quoted;
  return value_take_string(&rest, &quoted) ? value_unquote(&check->scratch, quoted) : SPAN("");
}

Span frontend_attribute_at(Check *check, Site site, const char *key) {
  const Attribute *attribute = attribute_at(site, "frontend_attributes");
  // XLA gives the operation that a start wraps the start's own.
  Site start = facts_of(check, site.computation)->start;
  if (start.instruction && site.instruction == site_root(site.computation).instruction &&
      attribute_at(start, "frontend_attributes"))
    attribute = attribute_at(start, "frontend_attributes");
  if (!attribute)
    return (Span){};
  Field group = field_parse(&check->scratch, attribute->key, attribute->value);
  const Field *field = field_child(&group, span_of(key));
  return !field ? (Span){} : field->text.data ? field->text : SPAN("");
}
