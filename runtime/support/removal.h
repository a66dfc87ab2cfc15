/* Removing a folder and all in it. */
#pragma once

/* It follows no link, and allocates no memory. */
void remove_tree(const char *path);
