/* The monitor's side of the GPUs' meter. */
#pragma once

#include <sys/types.h>

#include "runtime/attendant/energy_plan.h"
#include "runtime/attendant/energy_tally.h"

struct energy_gpus {
    struct energy_tally tallies[MOST_GPUS];
    unsigned count;
    pid_t meter;
    int socket;
    bool is_asked;
    bool has_answered;
};

/* Starts the meter. `records` are zeroed, one for each GPU that the rank sees. */
void energy_gpus_init(struct energy_gpus *gpus, char *const *plan, uint32_t visible_gpus,
                      struct energy_record *const *records, unsigned count);

/* Takes a last reading, for which it waits only briefly, and ends the meter. */
void energy_gpus_deinit(struct energy_gpus *gpus);

/* Takes the answer to the last question, if it has come, and asks again. It never waits. */
void energy_gpus_read(struct energy_gpus *gpus);
