// Finding the processes that left a command's process group, as daemons do. Only Linux has a way.
#pragma once

// From now on, descendants whose parent ends become children of this process.
void descendants_adopt();

// From now on, this process is killed when its parent ends.
void descendants_follow_parent();

// Kills and reaps every child, and those that this makes children in turn.
void descendants_kill();
