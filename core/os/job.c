#include "os/job.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/channel.h"
#include "os/interrupt.h"
#include "os/keeper.h"
#include "os/tree.h"

static Job *open_jobs;

static void close_channels() {
  for (const Job *job = open_jobs; job; job = job->next)
    close(job->channel);
}

// The keepers would clean up anyway. Waiting means that nothing is left by the time our caller looks.
static void end_all() {
  close_channels();
  for (const Job *job = open_jobs; job; job = job->next)
    waitpid(job->keeper, nullptr, 0);
}

static bool start_keeper(Job *job, const char *parent_folder) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    return false;
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);
  pid_t keeper = fork();
  if (keeper == 0) {
    close_channels();
    close(ends[0]);
    keeper_main(ends[1], parent_folder);
  }
  int problem = errno;
  close(ends[1]);
  if (keeper < 0) {
    close(ends[0]);
    errno = problem;
    return false;
  }
  *job = (Job){.keeper = keeper, .channel = ends[0], .next = open_jobs};
  open_jobs = job;
  return true;
}

bool job_open(Job *job, const char *parent_folder) {
  interrupt_on(end_all);
  interrupt_hold();
  bool started = start_keeper(job, parent_folder);
  interrupt_release();
  int problem = ECHILD;
  if (!started)
    return false;
  bool answered = channel_receive_bytes(job->channel, &problem, sizeof problem) &&
                  channel_receive(job->channel, &job->folder);
  errno = problem;
  return answered && !problem;
}

bool job_start(Job *job) {
  return channel_send_bytes(job->channel, &job->command.settings, sizeof job->command.settings) &&
         channel_send(job->channel, text_span(&job->command.words));
}

bool job_finish(Job *job) {
  Command *command = &job->command;
  return channel_receive_bytes(job->channel, &command->ending, sizeof command->ending) &&
         channel_receive(job->channel, &command->output) && channel_receive(job->channel, &command->errors);
}

void job_close(Job *job) {
  if (!job->keeper)
    return;
  interrupt_hold();
  Job **link = &open_jobs;
  while (*link != job)
    link = &(*link)->next;
  *link = job->next;
  close(job->channel);
  int ending = 0;
  waitpid(job->keeper, &ending, 0);
  if (WIFSIGNALED(ending))
    tree_remove(text_span(&job->folder).data);
  VECTOR_FREE(job->folder);
  VECTOR_FREE(job->command.words);
  VECTOR_FREE(job->command.output);
  VECTOR_FREE(job->command.errors);
  job->keeper = 0;
  interrupt_release();
}
