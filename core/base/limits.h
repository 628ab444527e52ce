// What a dump may hold. docs/limits.md states these for users.
#pragma once

constexpr int MAX_DUMP_GIGABYTES = 4; // after decompression; lines and offsets then fit in 32 bits
constexpr int MAX_INSTRUCTION_MEGABYTES = 512;
constexpr int MAX_NAMES = 16'000'000; // instructions in a computation, and computations in a module
constexpr int MAX_NESTING = 100;      // tuple shapes, nested operands, inline computations, field trees
constexpr int MAX_RANK = 255;
constexpr int MAX_ATTRIBUTES = 250;         // on one instruction
constexpr int MAX_UNKNOWN_OPCODES = 10'000; // distinct ones in a module
// Renumbered values, counted again at each call that they are below.
constexpr int MAX_PASSED_IDS = 30'000'000;
