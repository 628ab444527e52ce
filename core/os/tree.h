// Whole folders.
#pragma once

// Removes a file or a folder with all that is in it. Follows no link. What is
// not there counts as removed. Sets errno on failure.
bool tree_remove(const char *path);

// Swaps two folders in one step. Not every file system can. Sets errno on failure.
bool tree_exchange(const char *a, const char *b);
