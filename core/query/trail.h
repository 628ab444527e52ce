// Following a value back to the instruction that computes it: into and out of fusions and calls, out of
// branches, through loops that only hand it on, tuples, bitcasts and annotations, and from a done to its
// start.
#pragma once

#include <lua.h>

#include "query/index.h"

// The steps are far more than a model needs. They bound a query's time on any text.
constexpr int TRAIL_DEPTH = 32;
constexpr int TRAIL_STEPS = 4096;

// Start it with `site` alone.
typedef struct {
  Site site;
  int64_t elements[TRAIL_DEPTH]; // which part of the site's tuple is meant, outermost last
  Site calls[TRAIL_DEPTH];       // by which it entered computations that have several callers
  uint32_t depth, call_depth, steps;
  bool from_done;
  bool lost; // it ended at a limit
} Trail;

// Takes one step. False at the end, where the site stays as it is, and where the trail forks.
bool trail_advance(Index *index, Trail *trail);

// Whether the site is a parameter that only stands for what a caller passes.
bool trail_is_at_border(Index *index, const Trail *trail);

// At a border where it forks, takes the step to one of the computation's callers.
bool trail_leave_by(const Index *index, Trail *trail, Caller caller);

// The shape of the part that is meant.
const Shape *trail_shape(const Trail *trail);

// Raises the Lua error for a trail from this site that is lost.
void trail_refuse(lua_State *lua, const Index *index, Site site);
