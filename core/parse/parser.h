// The parser's state, and the productions that its files share.
#pragma once

#include "base/limits.h"
#include "parse/parse.h"
#include "parse/scanner.h"
#include "parse/tables.h"
#include "parse/vocabulary.h"

typedef VECTOR(const Attribute *) AttributeVector;

// An async instruction that was written as shorthand. A start still lacks its computation.
typedef struct {
  uint32_t index;
  uint16_t wrapped;
  AttributeList attributes; // the wrapped instruction's
  uint32_t *callee;
} Shorthand;

// The computation being read.
typedef struct {
  Text name;
  uint64_t name_hash;
  uint32_t line;
  bool marked_entry, implied;
  const Shape *result; // from the signature
  uint32_t root;
  VECTOR(Instruction) instructions;
  NameTable name_table;
  Text names;
  IndexVector links;
  AttributeVector attributes;
  size_t settled_attributes; // those of whole instructions
  IndexVector pending_links; // of instructions that are not whole yet
  VECTOR(Shorthand) shorthands;
  bool has_async;
  uint32_t next_callee; // the computation after the latest that it calls

  bool can_be_pattern;        // one is wanted, and could hold every line so far
  VECTOR(const Head *) heads; // by instruction, while it can
  const Pattern *pattern;     // the one that it may repeat
  size_t repeated;            // how many of its first lines do
  IndexVector name_starts;    // theirs, and the next one's
} Builder;

typedef enum { IN_HEADER, BETWEEN_COMPUTATIONS, IN_COMPUTATION } Phase;

struct Parser {
  Scanner scanner;
  Module *module;
  ParseOptions options;
  Phase phase;
  bool lone_instruction;
  Builder *builder; // the innermost of `builders`
  Builder *builders[MAX_NESTING + 2];
  int builder_depth, operand_depth;
  NameTable computation_names;
  VECTOR(uint16_t) root_opcodes; // by computation
  Arena scratch;
  MemoTable opcodes;
  bool takes_shortcuts;

  // What has been read so far (see vocabulary.c).
  Arena *pool;      // holds it: the module's arena, or `own_pool` when streaming
  Arena *call_pool; // holds the attributes that name computations
  Arena own_pool, own_call_pool;
  MemoTable shapes, attributes, keys, heads;
  AttributeVector parameter_numbers; // by number; null where it is not known
  NameTable plain_words;             // in those attributes, and so far not the names of computations
  Key *literal_key, *parameter_key;
  bool knows_elided; // some attribute is an elided literal
  SkippedGroup skipped;
  Patterns patterns;
  uint32_t attribute_count;
  const void *served; // the `vocabulary` of the options, while another module can use all this

  size_t list_count;
  AttributeVector loose_attributes; // a header's or a computation's
  IndexVector callees;
  Text text, message;
};

// vocabulary.c
void vocabulary_start_module(Parser *parser);
void vocabulary_end_computation(Parser *parser);
void vocabulary_end_module(Parser *parser);
void vocabulary_free(Parser *parser);

// patterns.c
// For a streamed computation that has just been opened: gives the builder a pattern to expect, if there is
// one.
void pattern_start(Parser *parser);
// Gives the builder's finished computation its `pattern` and `repeats`.
void pattern_settle(Parser *parser, Computation *computation);
void patterns_free(Patterns *patterns);

// shape_syntax.c
// On failure, gives null and what was expected where `rest` then starts. With a parser, the text is in its
// window, and the elements of tuples go through its memory of spellings.
const Shape *shape_read(Arena *arena, Span *rest, const char **expected, Parser *parser);

// shapes.c
// Null, with nothing taken, when no shape starts here.
const Shape *parse_optional_shape(Parser *parser);
const Shape *parse_shape(Parser *parser);
// Null unless this text in the window is one whole shape.
const Shape *shape_spelt(Parser *parser, Span spelling);
// Takes a tuple's element from the front of `rest`, if it is spelt like an earlier shape.
const Shape *shape_recall_element(Parser *parser, Span *rest);
// Gives the module's one copy of a shape that is in scratch memory.
const Shape *shape_remember(Parser *parser, Span spelling, const Shape *shape);

// attributes.c
Key *key_named(Parser *parser, Span name);
// The same, for a name that is padded.
Key *key_in_window(Parser *parser, Span name);
// The one attribute with this key and value, for those that are not spelt `key=value`. The value must be
// padded.
const Attribute *attribute_of_content(Parser *parser, const Key *key, Span value);
HOT_INLINE uint64_t content_hash(const Key *key, Span value) {
  return hash_text(value) + key->id + 1; // apart from other keys' and from spellings
}
Attribute *attribute_new(Parser *parser, Arena *arena, const Key *key, Span value);
// The value of a key that starts at `start`. The attribute is null when it is skipped. False, at the value's
// end, when the value may name instructions or computations.
bool parse_plain_value(Parser *parser, const Key *key, const char *start, const Attribute **attribute);
// Reads one `key=value` of the numbered list. Gives the count of control predecessors that it added to the
// builder's pending links.
uint32_t parse_attribute(Parser *parser, size_t list);
// All of a header's or a computation's, into `loose_attributes`.
void parse_loose_attributes(Parser *parser);

// references.c
const Attribute *attribute_of_callees(Parser *parser, const Key *key, Span value, const uint32_t *callees,
                                      size_t count);
// False when the value is sure to be text, until a computation that it could name is defined.
bool may_hold_references(Parser *parser, const Key *key, Span value);
// Adds the attribute to the instruction that is being read. Gives the count of control predecessors.
uint32_t add_references(Parser *parser, const Key *key, Span value, Place place);
void note_computation_name(Parser *parser, uint64_t hash);

// instruction.c
// Null for a name that is not in our table, until the grammar has met it.
const SpelledOpcode *opcode_spelt(Parser *parser, Span name);
void parse_instruction(Parser *parser);
const Attribute *parse_content(Parser *parser, const Key *key);
uint32_t parse_control_predecessors(Parser *parser);

// shortcuts/lines.c
// Reads and commits instructions for as long as they are in the form that XLA prints.
void parse_usual_instructions(Parser *parser);

// shortcuts/repeats.c
// Likewise, for as long as they are those of the builder's pattern. All so far must have been.
void parse_repeated_instructions(Parser *parser);

// builder.c
// A copy of text from outside the window, padded as the window is. It lasts until the next call.
Span parser_padded(Parser *parser, Span text);
void parser_check_depth(Parser *parser, int depth);
void parser_check_attribute_count(Parser *parser, size_t count);

// async.c
SpelledOpcode async_shorthand(Parser *parser, Span name);
// For the instruction that is about to be added.
void async_note_shorthand(Parser *parser, SpelledOpcode opcode);
// Before the computation closes: builds what shorthand left out, and removes what older text repeats.
void async_settle(Parser *parser);

// module.c
uint32_t parse_inline_computation(Parser *parser);
