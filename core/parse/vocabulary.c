// How long the parser remembers the shapes, attributes and patterns that it has read.
//
// A module whose graph is kept owns its own. Streamed modules share theirs, since dumps that are read
// together mostly say the same things. So nothing in it may depend on the module that it came from.
#include "parse/parser.h"

// When streaming, everything is forgotten between computations once it fills this much.
constexpr int STREAM_POOL_SIZE = 8 << 20;

static void forget(Parser *parser) {
  arena_reset(&parser->own_pool);
  memo_table_clear(&parser->shapes);
  memo_table_clear(&parser->attributes);
  memo_table_clear(&parser->keys);
  memo_table_clear(&parser->heads);
  name_table_clear(&parser->plain_words);
  parser->patterns.stale = true;
  parser->knows_elided = false;
  parser->parameter_numbers.count = 0;
  parser->skipped = (SkippedGroup){.bytes = 1}; // which no comma matches
  parser->attribute_count = 0;
  parser->literal_key = key_named(parser, SPAN("literal"));
  parser->parameter_key = key_named(parser, SPAN("parameter_number"));
  if (parser->options.stream)
    parser->options.forget(parser->options.context);
}

void vocabulary_start_module(Parser *parser) {
  bool streams = parser->options.stream;
  parser->pool = streams ? &parser->own_pool : &parser->module->arena;
  parser->call_pool = streams ? &parser->own_call_pool : parser->pool;
  if (!parser->served || parser->served != parser->options.vocabulary)
    forget(parser);
  parser->served = nullptr;
}

void vocabulary_end_computation(Parser *parser) {
  if (!parser->options.stream)
    return;
  arena_reset(&parser->own_call_pool);
  // Whoever takes the stream keeps something for each id too.
  if (parser->own_pool.total + parser->attribute_count * (4 * sizeof(MemoSlot)) > STREAM_POOL_SIZE)
    forget(parser);
}

void vocabulary_end_module(Parser *parser) {
  // Each module numbers its unknown opcodes for itself.
  if (parser->options.stream && parser->module->unknown_opcodes.count == 0)
    parser->served = parser->options.vocabulary;
}

void vocabulary_free(Parser *parser) {
  arena_free(&parser->own_pool);
  arena_free(&parser->own_call_pool);
  memo_table_free(&parser->shapes);
  memo_table_free(&parser->attributes);
  memo_table_free(&parser->keys);
  memo_table_free(&parser->heads);
  name_table_free(&parser->plain_words);
  VECTOR_FREE(parser->parameter_numbers);
  patterns_free(&parser->patterns);
}
