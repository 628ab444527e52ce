// The one parser of HLO text. Bad input calls fail() with `file:line:column: cause`.
#pragma once

#include "graph/graph.h"
#include "input/input.h"

typedef struct {
  // With this, each computation is handed over when it ends, and the module keeps no graph.
  void (*stream)(void *context, const Computation *computation);
  // Called when the attributes that earlier computations had are released, and their ids start again.
  void (*forget)(void *context);
  // Instruction attributes that nobody will look at, by key. They are checked and left out, unless they name
  // instructions or computations, or are literals, which count when they are elided.
  bool (*skips)(void *context, Span key);
  void *context;
  // Streamed modules in a row with one value here share their attributes and ids, until `forget` is called.
  // `skips` must answer alike for them.
  const void *vocabulary;
  bool is_last; // no module is expected after this one, so it leaves no patterns
  bool partial; // the text may stop anywhere: keep the instructions that are whole
} ParseOptions;

typedef struct Parser Parser;

// A parser can read many modules in turn, and reuses its memory.
Parser *parser_new();
void parser_free(Parser *parser);

// Fills a zeroed module. The caller frees the module, also after a failure.
void parse_module(Parser *parser, Source source, const ParseOptions *options, Module *module);

// Takes one shape from the front of an attribute's value. Null when there is none. The shape lives in
// the arena, so compare it by content and not by address.
const Shape *parse_shape_text(Arena *arena, Span *rest);
