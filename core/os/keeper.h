// A keeper is a process that owns a private folder and runs one command. When its channel closes, however
// the process at the other end ended, it stops the command and removes the folder.
//
//   keeper -> owner   errno (int), the folder's path
//   owner -> keeper   CommandSettings, the words
//   keeper -> owner   CommandEnding, the output, the errors
#pragma once

// For the child of a fork.
[[noreturn]] void keeper_main(int channel, const char *parent_folder);
