// Computations as their callers see them.
#pragma once

#include "verify/check.h"

// Fills in each computation's callers and thread. Callers come later in the text, so this goes first.
void callees_survey(Check *check);
// The thread that an async-start names, or the main one.
Span start_thread(Check *check, Site start);
// Checks the parameter numbers of a computation whose shapes are known, and records its signature.
void callees_sign(Check *check, const Computation *computation);
// What the body of a fusion or of an async-start may hold.
void callees_check_body(Check *check, const Computation *computation);

// A rule: what a start wraps has no other kind of caller.
void callees_check_caller(Check *check);

// The one computation that an attribute of the focus names. Gives up when its signature is not known.
const Computation *callee_of(Check *check, const char *key);
const Facts *signature_of(const Check *check, const Computation *callee);
// Likewise for a callee that must have `count` parameters.
const Facts *callee_taking(Check *check, const char *key, uint32_t count);
void require_parameter_count(const Check *check, const Computation *callee, uint32_t count);

static inline const Shape *parameter_shape(const Facts *callee, uint32_t number) {
  return callee->parameters->elements[number];
}
