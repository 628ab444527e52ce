// What a dump may hold. docs/limits.md states these for users.
#pragma once

enum {
  MAX_DUMP_GIGABYTES = 4, // after decompression; lines and offsets then fit in 32 bits
  MAX_INSTRUCTION_MEGABYTES = 512,
  MAX_NAMES = 16000000, // instructions in a computation, and computations in a module
  MAX_NESTING = 100,    // tuple shapes, nested operands, inline computations, field trees
  MAX_RANK = 255,
  MAX_ATTRIBUTES = 250,        // on one instruction
  MAX_UNKNOWN_OPCODES = 10000, // distinct ones in a module
  MAX_PASSED_IDS = 30000000,   // renumbered values, counted again at each call that they are below
};
