/* Which file a descriptor stands for. The kernel is asked, however the program came by it. */
#pragma once

#include "runtime/io/files.h"

/* For a busy thread. NULL for what is no ordinary file of the program's. */
struct file *file_of_descriptor(int descriptor);

/* The descriptors are about to mean something else, or have just come to. For any thread. */
void descriptors_forget(unsigned first, unsigned last);
