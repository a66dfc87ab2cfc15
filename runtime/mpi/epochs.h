/*
 * The epochs of a window's active targets. Between two ranks, the calls of each of the four steps
 * pair first in, first out, so the analyzer must learn how many of them were not recorded.
 */
#pragma once

#include "runtime/mpi/call.h"
#include "runtime/mpi/groups.h"

/* Each closing step follows the one that it closes. */
enum epoch_step { EPOCH_POST, EPOCH_WAIT, EPOCH_START, EPOCH_COMPLETE, EPOCH_STEPS };

struct epochs {
    const struct group *groups[EPOCH_STEPS]; /* of each step's next call; NULL if not known */
    struct table unrecorded[EPOCH_STEPS];    /* counts, by the group's id */
};

/* The caller of all these holds mpi_lock. */
void epochs_open(struct epochs *epochs, enum epoch_step step, mpi_handle group);
void epochs_step(struct call *call, struct epochs *epochs, uint32_t window, enum epoch_step step);

/* For the next window that uses the same memory. */
void epochs_clear(struct epochs *epochs);
