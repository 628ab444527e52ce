// Running one command so that none of its processes is left afterwards. For a keeper (os/keeper.h) only: it
// changes the calling process's signals, environment and working folder.
#pragma once

#include "base/text.h"

typedef struct {
  double timeout; // seconds; 0 for none
  size_t argument_count;
  bool separate_errors; // or else they go to the output
  char kept_phrase[64]; // lines that have it outlast the rest of a long text's start
} CommandSettings;

typedef struct {
  int wait_status;
  bool timed_out;
} CommandEnding;

typedef struct {
  CommandSettings settings;
  // Each ends in a NUL: the working folder, the arguments, then `NAME=VALUE` to set or `NAME` to unset.
  Text words;
  CommandEnding ending;
  Text output, errors; // their ends, when they are long
} Command;

// Returns when the command has ended. It is stopped at its timeout, or when `lifeline` can be read.
void command_run(Command *command, int lifeline);
