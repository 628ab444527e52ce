// Asynchronous operations. These run when all shapes are known, because a chain can cross a loop's boundary.
#pragma once

#include "verify/check.h"

// async_pairs.c: every start has its done, and every done its start.
void async_check_pairing(Check *check);
// transfer.c: host transfers that share a channel are one and the same transfer.
void async_check_host_channels(Check *check);

// async.c: the focus, an update or a done, against the step before it and the start of its chain.
void async_check_step(Check *check, Site previous, Site start);

// async_tracing.c: the start or update whose value this is, through tuples, barriers and loops; or nowhere.
Site async_producer(Check *check, Site value);
// It hands an operand that is in flight on to its users.
bool async_passes_through(Check *check, Site site);
// Marks the values that go into the state of a loop.
void async_mark_carried(Check *check);
