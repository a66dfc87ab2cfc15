/* What the user calls the program. For `python3 model.py` that is the script. */
#pragma once

#include <stdbool.h>

struct script {
    const char *name; /* as it was typed; "" if the code has no name, or this is no Python */
    bool is_module;
};

/* In the shelter, as recording starts. */
struct script program_script(void);
const char *program_name(void);
