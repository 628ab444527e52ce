#include "os/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

constexpr int SIGNAL_STATUS = 128;
static const int ENDING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};

// A signal mask would cover one thread only.
static atomic_int holds, waiting_signal;
static void (*_Atomic last_action)();

static void handle(int number) {
  if (atomic_load(&holds) > 0) {
    atomic_store(&waiting_signal, number);
    return;
  }
  atomic_fetch_add(&holds, 1);
  void (*clean_up)() = atomic_load(&last_action);
  if (clean_up)
    clean_up();
  signal(number, SIG_DFL);
  // The first process of a container is not ended by a signal that it has no handler for.
  if (getpid() == 1)
    _exit(SIGNAL_STATUS + number);
  raise(number);
}

static void install() {
  static bool installed;
  for (size_t i = 0; !installed && i < sizeof ENDING_SIGNALS / sizeof *ENDING_SIGNALS; i++) {
    struct sigaction before;
    // What the caller ignores, as nohup does, stays ignored.
    if (sigaction(ENDING_SIGNALS[i], nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
      sigaction(ENDING_SIGNALS[i], &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART},
                nullptr);
  }
  installed = true;
}

void interrupt_on(void (*clean_up)(void)) {
  atomic_store(&last_action, clean_up);
  install();
}

void interrupt_hold() {
  atomic_fetch_add(&holds, 1);
  install();
}

void interrupt_release() {
  if (atomic_fetch_sub(&holds, 1) == 1 && atomic_load(&waiting_signal))
    handle(atomic_load(&waiting_signal));
}
