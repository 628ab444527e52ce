#include "os/keeper.h"

#include <errno.h>
#include <unistd.h>

#include "os/channel.h"
#include "os/command.h"
#include "os/interrupt.h"
#include "os/tree.h"

static void serve(int channel) {
  Command command = {};
  if (channel_receive_bytes(channel, &command.settings, sizeof command.settings) &&
      channel_receive(channel, &command.words)) {
    command_run(&command, channel);
    char nothing = 0;
    if (channel_send_bytes(channel, &command.ending, sizeof command.ending) &&
        channel_send(channel, text_span(&command.output)) &&
        channel_send(channel, text_span(&command.errors)))
      channel_receive_bytes(channel, &nothing, 1);
  }
  VECTOR_FREE(command.words);
  VECTOR_FREE(command.output);
  VECTOR_FREE(command.errors);
}

void keeper_main(int channel, const char *parent_folder) {
  // What kills the owner's whole process group must leave its keepers to clean up.
  setsid();
  interrupt_hold();
  Text folder = {};
  text_format(&folder, "%s/hlorules-XXXXXX", parent_folder);
  Span path = text_span(&folder);
  int problem = mkdtemp(folder.items) ? 0 : errno;
  if (channel_send_bytes(channel, &problem, sizeof problem) && channel_send(channel, path) && !problem)
    serve(channel);
  _exit(!problem && !tree_remove(path.data));
}
