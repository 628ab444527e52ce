// The parser's window and shortcuts must be invisible, and the graph must be what the text says.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "canon/dump.h"
#include "parse/parser.h"
#include "support/read_seed.h"

static const char *const seeds[] = {"tests/fuzz/seeds/hlo/loop.hlo", "tests/fuzz/seeds/hlo/shorthand.hlo",
                                    "tests/fuzz/seeds/hlo/printed.hlo", "tests/fuzz/seeds/hlo/repeats.hlo"};

// The graph as text, with each instruction's line; or else the message that refuses it.
static Text reading_of(Span text, bool takes_shortcuts) {
  Reader reader = {.parser = parser_new()};
  reader.parser->takes_shortcuts &= takes_shortcuts;
  Dump dump = {};
  Text out = {};
  bool read = dump_read(&dump, &reader, (Source){"text", text}, (DumpOptions){.keep_graph = true}, &out);
  for (uint32_t c = 0; read && c < dump.module.computations.count; c++) {
    const Computation *computation = module_computation(&dump.module, c);
    for (uint32_t i = 0; i < computation->instruction_count; i++) {
      const Instruction *instruction = &computation->instructions[i];
      text_format(&out, "\n%u:%u %u ", instruction->line, instruction->column, instruction->attribute_count);
      instruction_print(&out, &dump.module, computation, instruction, SIZE_MAX);
    }
  }
  dump_free(&dump);
  reader_free(&reader);
  return out;
}

static void assert_same_reading(Text a, Text b) {
  assert_string_equal(text_span(&a).data, text_span(&b).data);
  VECTOR_FREE(a);
  VECTOR_FREE(b);
}

static Text after_comment(Span seed, size_t comment_size) {
  Text text = {};
  text_format(&text, "//%*s\n", (int)comment_size, "");
  text_append(&text, seed);
  return text;
}

static void the_window_may_end_anywhere(void **) {
  for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) {
    Text seed = read_seed(seeds[i]), plain = after_comment(text_span(&seed), 0);
    for (size_t inside = 0; inside < seed.count; inside += 7) {
      Text shifted = after_comment(text_span(&seed), READ_SIZE - inside);
      assert_same_reading(reading_of(text_span(&plain), false), reading_of(text_span(&shifted), true));
      VECTOR_FREE(shifted);
    }
    VECTOR_FREE(seed);
    VECTOR_FREE(plain);
  }
}

static void shortcuts_agree_with_the_grammar_on_damaged_text(void **) {
  static const char damage[] = " ,%(){}\"'\\/\n#=1a";
  for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) {
    Text seed = read_seed(seeds[i]);
    for (size_t at = 0; at < seed.count; at++) {
      char original = seed.items[at];
      seed.items[at] = damage[at % (sizeof damage - 1)];
      assert_same_reading(reading_of(text_span(&seed), false), reading_of(text_span(&seed), true));
      seed.items[at] = original;
    }
    VECTOR_FREE(seed);
  }
}

static void shortcuts_agree_with_the_grammar_on_odd_operands_and_line_ends(void **) {
  const Span ends[] = {SPAN("%x\0)\n"), SPAN("%#1)\n"), SPAN("%x#0)\n"), SPAN("%x) \n\n\t\r\n"),
                       SPAN("%x)\n\n, a=1\n")};
  for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
    Text text = {};
    text_add(&text, "e {\n  %x = f32[] parameter(0)\n  %a = f32[] abs(sine(%x))\n  %b = f32[] abs(");
    text_append(&text, ends[i]);
    text_add(&text, "  %c = f32[] abs(%b)\n}\n");
    assert_same_reading(reading_of(text_span(&text), false), reading_of(text_span(&text), true));
    VECTOR_FREE(text);
  }
}

static void a_layout_that_does_not_nest_is_refused(void **) {
  const char *const details[] = {"T(1", "T1)", "T(')", "T(\")", "T(/*)"};
  for (size_t i = 0; i < sizeof details / sizeof *details; i++) {
    Text text = {};
    text_format(&text, "e {\n  %%x = (f32[]{:%s}, f32[]) parameter(0)\n}\n", details[i]);
    Text reading = reading_of(text_span(&text), true);
    assert_true(span_starts_with(text_span(&reading), "text:2:"));
    assert_same_reading(reading, reading_of(text_span(&text), false));
    VECTOR_FREE(text);
  }
}

static void a_cut_at_any_byte_is_refused(void **) {
  Text seed = read_seed("tests/fuzz/seeds/hlo/loop.hlo");
  for (size_t size = 0; size < seed.count - strlen("\n"); size++) {
    Text reading = reading_of((Span){seed.items, size}, true);
    assert_true(span_starts_with(text_span(&reading), "text:"));
    VECTOR_FREE(reading);
  }
  VECTOR_FREE(seed);
}

static void names_become_edges(void **) {
  Reader reader = {};
  Dump dump = {};
  Text message = {};
  Source source = {.path = "tests/fuzz/seeds/hlo/loop.hlo"};
  assert_true(dump_read(&dump, &reader, source, (DumpOptions){.keep_graph = true}, &message));
  const Computation *entry = module_computation(&dump.module, dump.module.entry);
  const Computation *test =
      instruction_callee(&dump.module, entry, &entry->instructions[entry->root], "condition");
  assert_string_equal(test->name.data, "test");
  const Instruction *element = instruction_operand(test, &test->instructions[test->root], 0);
  assert_int_equal(instruction_opcode(element), OP_GET_TUPLE_ELEMENT);
  assert_string_equal(element->shape->text.data, "s32[]");
  assert_string_equal(instruction_attribute(test, element, "index")->value.data, "1");
  assert_string_equal(instruction_name(test, instruction_operand(test, element, 0)), "state.1");
  dump_free(&dump);
  reader_free(&reader);
}

static void every_opcode_is_found_by_its_name(void **) {
  for (Opcode opcode = 0; opcode < OP_UNKNOWN; opcode++)
    assert_int_equal(opcode_named(opcode_table[opcode].name), opcode);
  assert_int_equal(opcode_named(SPAN("adds")), OP_UNKNOWN);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_window_may_end_anywhere),
      cmocka_unit_test(shortcuts_agree_with_the_grammar_on_damaged_text),
      cmocka_unit_test(shortcuts_agree_with_the_grammar_on_odd_operands_and_line_ends),
      cmocka_unit_test(a_layout_that_does_not_nest_is_refused),
      cmocka_unit_test(a_cut_at_any_byte_is_refused),
      cmocka_unit_test(names_become_edges),
      cmocka_unit_test(every_opcode_is_found_by_its_name),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
