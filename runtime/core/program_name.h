/* What the user calls the program. For `python3 model.py` that is the script. */
#pragma once

/* In the shelter, as recording starts. */
const char *program_name(void);
