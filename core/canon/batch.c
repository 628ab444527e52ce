#include "canon/batch.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

// Below this much input, starting a thread takes longer than it saves.
constexpr int WORTH_A_THREAD = 256 << 10;

constexpr int MAX_THREADS = 8;
constexpr int THREAD_STACK = 8 << 20;

typedef struct {
  DumpJob *jobs;
  size_t count, threads;
  DumpOptions options;
  atomic_size_t next;
} Batch;

static void *work(void *context) {
  Batch *batch = context;
  Reader reader = {};
  for (size_t i = 0; (i = atomic_fetch_add(&batch->next, 1)) < batch->count;) {
    DumpJob *job = &batch->jobs[i];
    DumpOptions options = batch->options;
    options.is_last = i + batch->threads >= batch->count;
    job->read = dump_read(job->dump, &reader, job->source, options, &job->message);
  }
  reader_free(&reader);
  return nullptr;
}

static size_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
#else
  return (size_t)sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

static size_t threads_for(const DumpJob *jobs, size_t count) {
  size_t bytes = 0;
  for (size_t i = 0; count > 1 && i < count && bytes < WORTH_A_THREAD; i++) {
    struct stat status;
    Source source = jobs[i].source;
    bytes += source.text.data || stat(source.path, &status) != 0 ? source.text.size : (size_t)status.st_size;
  }
  size_t threads = bytes < WORTH_A_THREAD ? 1 : usable_cores();
  threads = threads < count ? threads : count;
  return threads < MAX_THREADS ? threads : MAX_THREADS;
}

void dumps_read(DumpJob *jobs, size_t count, DumpOptions options) {
  Batch batch = {jobs, count, threads_for(jobs, count), options, 0};
  pthread_t helpers[MAX_THREADS];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK); // rules run on these threads too
  size_t started = 0;
  while (started + 1 < batch.threads && pthread_create(&helpers[started], &attributes, work, &batch) == 0)
    started++;
  work(&batch);
  while (started)
    pthread_join(helpers[--started], nullptr);
  pthread_attr_destroy(&attributes);
}
