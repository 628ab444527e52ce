// A computation that follows a pattern must be read as the grammar alone reads it, and be said to repeat
// the pattern only if it does.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail // the core has its own

#include "base/failure.h"
#include "parse/parser.h"
#include "support/read_seed.h"

constexpr int MOST_PATTERNS = 64;
constexpr char SEED[] = "tests/fuzz/seeds/hlo/repeats.hlo";

typedef struct {
  Parser *parser;
  Module module;
  Span text;
  Text out; // the graph with its places, and then any message that refuses it
  size_t repeats;
  Digest patterns[MOST_PATTERNS];
} Reading;

// All that computations of one pattern share.
static Digest structure_of(const Computation *computation) {
  Text out = {};
  text_format(&out, "%u", computation->root);
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    text_format(&out, "\n%s %u", instruction->shape->text.data, instruction->opcode_id);
    for (uint32_t k = 0; k < instruction->operand_count + instruction->control_count; k++)
      text_format(&out, " %u", instruction_operands(computation, instruction)[k]);
    AttributeList attributes = instruction_attributes(computation, instruction);
    for (uint32_t k = 0; k < attributes.count; k++)
      text_format(&out, " %s=%s", attributes.items[k]->key.data,
                  attributes.items[k]->calls ? "" : attributes.items[k]->value.data);
  }
  Digest digest = digest_span(text_span(&out));
  VECTOR_FREE(out);
  return digest;
}

static void take_computation(void *context, const Computation *computation) {
  Reading *reading = context;
  text_format(&reading->out, "\nroot %u", computation->root);
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    text_format(&reading->out, "\n%u:%u %d ", instruction->line, instruction->column, instruction->calls);
    instruction_print(&reading->out, &reading->module, computation, instruction, SIZE_MAX);
    AttributeList attributes = instruction_attributes(computation, instruction);
    for (uint32_t k = 0; k < attributes.count; k++)
      for (uint32_t n = 0; n < attributes.items[k]->callee_count; n++)
        text_format(&reading->out, " calls %u", attributes.items[k]->callees[n]);
  }
  if (computation->pattern == NO_INDEX)
    return;
  assert_in_range(computation->pattern, 0, MOST_PATTERNS - 1);
  Digest *pattern = &reading->patterns[computation->pattern];
  assert_true(!computation->repeats || digest_equal(*pattern, structure_of(computation)));
  *pattern = structure_of(computation);
  reading->repeats += computation->repeats;
}

static void forget_nothing(void *) {
}

static bool is_metadata(void *, Span key) {
  return span_is(key, "metadata");
}

static void parse_text(void *context) {
  Reading *reading = context;
  ParseOptions options = {take_computation, forget_nothing, is_metadata, reading, .vocabulary = reading};
  parse_module(reading->parser, (Source){"text", reading->text}, &options, &reading->module);
  text_format(&reading->out, "\n%zu elided", reading->module.elided_count);
}

static void read_text(Reading *reading, Span text) {
  reading->text = text;
  reading->out.count = reading->repeats = 0;
  attempt(parse_text, reading, &reading->out);
  module_free(&reading->module);
  reading->module = (Module){};
}

// Gives how many of the computations of `second` were repeats.
static size_t assert_read_alike(Span first, Span second) {
  Reading quick = {.parser = parser_new()}, grammar = {.parser = parser_new()};
  if (!quick.parser->takes_shortcuts)
    skip();
  grammar.parser->takes_shortcuts = false;
  read_text(&quick, first);
  read_text(&quick, second);
  read_text(&grammar, second);
  assert_string_equal(text_span(&quick.out).data, text_span(&grammar.out).data);
  parser_free(quick.parser);
  parser_free(grammar.parser);
  VECTOR_FREE(quick.out);
  VECTOR_FREE(grammar.out);
  return quick.repeats;
}

static void computations_repeat_in_a_dump_and_across_dumps(void **) {
  Text seed = read_seed(SEED);
  assert_int_equal(assert_read_alike(SPAN(""), text_span(&seed)), 2);
  assert_int_equal(assert_read_alike(text_span(&seed), text_span(&seed)), 5);
  VECTOR_FREE(seed);
}

static void damage_to_any_byte_is_seen(void **) {
  static const char *const damages[] = {"", "1", "a", "b", " ", ",", "\n", "%", "}"};
  Text seed = read_seed(SEED), damaged = {};
  for (size_t at = 0; at < seed.count; at++) {
    for (size_t i = at % 3; i < sizeof damages / sizeof *damages; i += 3) {
      damaged.count = 0;
      text_format(&damaged, "%.*s%s%s", (int)at, seed.items, damages[i], text_span(&seed).data + at + 1);
      assert_read_alike(text_span(&seed), text_span(&damaged));
    }
  }
  VECTOR_FREE(seed);
  VECTOR_FREE(damaged);
}

static void the_window_may_end_in_a_pattern_or_a_repeat(void **) {
  Text seed = read_seed(SEED), shifted = {};
  for (size_t inside = 0; inside < seed.count; inside += 29) {
    shifted.count = 0;
    text_format(&shifted, "//%*s\n%s", (int)(READ_SIZE - inside), "", text_span(&seed).data);
    assert_int_equal(assert_read_alike(text_span(&seed), text_span(&shifted)), 5);
    assert_int_equal(assert_read_alike(text_span(&shifted), text_span(&seed)), 5);
  }
  VECTOR_FREE(seed);
  VECTOR_FREE(shifted);
}

static void a_repeat_may_have_far_longer_names(void **) {
  Text texts[2] = {};
  for (int i = 0; i < 2; i++) {
    text_add(&texts[i], "%e {\n");
    for (int line = 0; line < 1000; line++)
      text_format(&texts[i], "  %%x%0*d = f32[] iota()\n", i * 100, line);
    text_add(&texts[i], "}\n");
  }
  assert_int_equal(assert_read_alike(text_span(&texts[0]), text_span(&texts[1])), 1);
  VECTOR_FREE(texts[0]);
  VECTOR_FREE(texts[1]);
}

static void assert_lines_read_alike(const char *before, const char *first, const char *second) {
  const char *form = "%s%%e {\n  %%x = f32[] parameter(0)\n  %s\n  %%z = f32[] abs(%%x)\n}\n";
  Text texts[2] = {};
  text_format(&texts[0], form, "%other {\n  %o = s8[] iota()\n}\n", first);
  text_format(&texts[1], form, before, second);
  assert_read_alike(text_span(&texts[0]), text_span(&texts[1]));
  VECTOR_FREE(texts[0]);
  VECTOR_FREE(texts[1]);
}

static void the_same_text_may_mean_something_else(void **) {
  const char *other = "%other {\n  %o = s8[] iota()\n}\n", *word = "%word {\n  %o = s8[] iota()\n}\n";
  const char *line = "%y = f32[] abs(%x)", *helped = "%y = f32[] abs(%x), helper=word";
  assert_lines_read_alike(word, helped, helped);
  assert_lines_read_alike(other, line, "%x = f32[] abs(%x)");
  assert_lines_read_alike(other, line, "ROOT = f32[] abs(%x)");
  assert_lines_read_alike(other, line, "%y = f32[] abs(%x)\n  , a=1");
  assert_lines_read_alike(other, line, "%y = f32[] abs(%x), metadata={}, metadata={}");
  assert_lines_read_alike(other, "%y = f32[] abs(%x), control-predecessors={%x}", line);
  assert_lines_read_alike(other, "%y = f32[] constant(1 // c\r)", "%y = f32[] constant(1 // c)");
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(computations_repeat_in_a_dump_and_across_dumps),
      cmocka_unit_test(damage_to_any_byte_is_seen),
      cmocka_unit_test(the_window_may_end_in_a_pattern_or_a_repeat),
      cmocka_unit_test(a_repeat_may_have_far_longer_names),
      cmocka_unit_test(the_same_text_may_mean_something_else),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
