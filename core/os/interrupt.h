// The signals that end a process which has done nothing wrong: SIGINT, SIGTERM, SIGHUP, SIGPIPE and the like.
#pragma once

// Runs `clean_up`, which must be safe in a signal handler, before such a signal ends the process.
void interrupt_on(void (*clean_up)(void));

// Between these, which nest, a signal waits.
void interrupt_hold();
void interrupt_release();
