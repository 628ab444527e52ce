// From a source to a module and its canonical form: the way in for every command.
#pragma once

#include "canon/canon.h"
#include "parse/parse.h"

typedef struct {
  Module module;
  Canon canon; // its `run` is null when no rules were given
} Dump;

typedef struct {
  RuleSet *rules; // may be null when the graph is kept
  bool keep_graph;
  bool partial;
  bool unmarked_entry; // the last computation may be the entry that the header describes
  bool is_last;        // the reader is not expected to get another dump
} DumpOptions;

// Memory that one thread reuses from dump to dump. It starts zeroed.
typedef struct {
  Parser *parser;
  CanonScratch *scratch;
} Reader;

void reader_free(Reader *reader);

// Fills a zeroed dump, which must stay where it is. False, with a message, on bad input. Free it either way.
bool dump_read(Dump *dump, Reader *reader, Source source, DumpOptions options, Text *message);
void dump_free(Dump *dump);
