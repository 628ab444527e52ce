#include "verify/header.h"

#include "verify/aliases.h"
#include "verify/callees.h"
#include "verify/layouts.h"
#include "verify/origin.h"
#include "verify/readers.h"
#include "verify/shapes.h"
#include "verify/syntax.h"

typedef struct {
  const Shape *parameters, *result;
} EntryLayout;

static const void *read_entry_layout(Span *rest, Arena *arena) {
  expect(rest, "{");
  Span start = *rest;
  EntryLayout layout = {.parameters = take_shape(rest, arena)};
  if (!is_tuple(layout.parameters))
    fail_expected("the parameters in parentheses", start);
  expect(rest, "->");
  layout.result = take_shape(rest, arena);
  expect(rest, "}");
  return arena_copy(arena, &layout, sizeof layout);
}

static const void *read_count(Span *rest, Arena *arena) {
  const int64_t *count = read_integer(rest, arena);
  REQUIRE(*count >= 1, "expected at least 1, found %" PRId64, *count);
  return count;
}

static const void *read_flags(Span *rest, Arena *arena) {
  return span_starts_with(*rest, "{") ? read_booleans(rest, arena) : read_boolean(rest, arena);
}

// The last has no key. The parser has read the source tables.
static const AttributeSyntax header_syntaxes[] = {
    {"is_scheduled", .read = read_boolean},
    {"input_output_alias", .read = read_header_aliases},
    {"buffer_donor", .read = read_donors},
    {"alias_passthrough_params", .read = read_boolean},
    {"entry_computation_layout", .read = read_entry_layout},
    {"allow_spmd_sharding_propagation_to_parameters", .read = read_flags},
    {"allow_spmd_sharding_propagation_to_output", .read = read_flags},
    {"replica_count", .read = read_count},
    {"num_partitions", .read = read_count},
    {"frontend_attributes", .read = read_frontend_attributes},
    {"backend_config", .read = read_backend_config},
    {"origin_recovery_table", .read = read_recovery_table},
    {"debug_attributes", .read = read_debug_attributes},
    {.key = "FileNames"},
    {.key = "FunctionNames"},
    {.key = "FileLocations"},
    {.key = "StackFrames"},
    {},
};

static const AttributeSyntax computation_syntaxes[] = {
    {"execution_thread", .read = read_string},
    {"backend_config", .read = read_backend_config},
    {},
};

static void read_attributes(Check *check, const AttributeSyntax *syntaxes) {
  for (uint32_t i = 0; i < check->attributes.count; i++) {
    const Attribute *attribute = check->attributes.items[i];
    const AttributeSyntax *syntax = syntaxes;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): each table ends in an entry without a key
    while (syntax->key && !span_is(attribute->key, syntax->key))
      syntax++;
    if (syntax->key)
      attribute_read(check, attribute, syntax);
    else
      check_note_novelty(check, "attribute", attribute->key);
  }
}

void header_read(Check *check) {
  check_focus(check, nullptr, nullptr);
  read_attributes(check, header_syntaxes);
  if (check->options.replicas < 2)
    check->options.replicas = integer_or(check, "replica_count", 1);
  if (check->options.partitions < 2)
    check->options.partitions = integer_or(check, "num_partitions", 1);
}

void header_read_computation(Check *check, const Computation *computation) {
  check_focus(check, computation, nullptr);
  read_attributes(check, computation_syntaxes);
}

static EntryLayout entry_signature(const Check *check) {
  const Facts *entry = signature_of(check, module_computation(check->module, check->module->entry));
  return (EntryLayout){entry->parameters, entry->result};
}

// Backends leave tiles and memory spaces out of it.
static void check_entry_layout(Check *check) {
  const EntryLayout *layout = value_of(check, "entry_computation_layout");
  if (!layout)
    return;
  EntryLayout entry = entry_signature(check);
  unsigned ignored = as_stored(check, IGNORE_TILES | IGNORE_TAIL_PADDING | IGNORE_MEMORY_SPACE);
  uint32_t count = entry.parameters->element_count;
  REQUIRE(layout->parameters->element_count == count,
          "entry_computation_layout: expected %u parameters, as the entry has, found %u", count,
          layout->parameters->element_count);
  for (uint32_t i = 0; i < count; i++)
    REQUIRE_MATCH(check, entry.parameters->elements[i], layout->parameters->elements[i], ignored,
                  "entry_computation_layout, for parameter %u", i);
  REQUIRE_MATCH(check, entry.result, layout->result, ignored, "entry_computation_layout, for the result");
}

static void check_alias(Check *check, Alias alias) {
  const char *key = "input_output_alias";
  EntryLayout entry = entry_signature(check);
  const Shape *input = aliased_input(check, key, alias, entry.parameters);
  const Shape *output = aliased_output(check, key, alias, entry.result);
  const char *what = phrase(check, "%s, for output %s and parameter %" PRId64, key,
                            index_text(check, alias.output), alias.input_number);
  REQUIRE(!is_tuple(input) && !is_tuple(output), "%s: expected arrays, found %s and %s", what,
          shown(check, output), shown(check, input));
  REQUIRE(check_tally(check, place_key(output_root(), alias.output)) == 1 &&
              check_tally(check, place_key(input_root(alias.input_number), alias.input)) == 1,
          "%s: expected each in one alias, found one of them in two", what);
  if (check->options.layout_sensitive)
    require_same_bytes(check, what, input, output);
  const EntryLayout *layout = value_of(check, "entry_computation_layout");
  layout = layout ? layout : &entry;
  if (alias.must)
    REQUIRE_MATCH(check, aliased_input(check, key, alias, layout->parameters),
                  aliased_output(check, key, alias, layout->result), 0, "%s, which must alias", what);
}

static void check_aliases(Check *check) {
  digest_map_free(&check->tally);
  Aliases aliases = aliases_of(check, "input_output_alias"), donors = aliases_of(check, "buffer_donor");
  for (uint32_t i = 0; i < aliases.count; i++)
    check_alias(check, aliases.items[i]);
  for (uint32_t i = 0; i < donors.count; i++) {
    Alias donor = donors.items[i];
    const Shape *given = aliased_input(check, "buffer_donor", donor, entry_signature(check).parameters);
    REQUIRE(!is_tuple(given), "buffer_donor: expected an array, found %s", shown(check, given));
    REQUIRE(digest_map_get(&check->tally, place_key(input_root(donor.input_number), donor.input)) == NO_INDEX,
            "buffer_donor: expected a parameter without an alias, found %" PRId64 ", which has one",
            donor.input_number);
  }
}

void header_check_entry(Check *check) {
  check_focus(check, nullptr, nullptr);
  check_run(check, check_entry_layout);
  check_run(check, check_aliases);
}
