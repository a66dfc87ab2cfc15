/*
 * Choosing the experiment directory. Every rank makes the same choice on its own, through the file
 * system alone, since the runtime never communicates and must record before MPI starts.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct claim {
    char directory[PATH_MAX]; /* absolute, so that chdir changes nothing */
    void *keeper;             /* a mapping that keeps this rank's lock without a descriptor */
    int identity;             /* holds the same lock, until claim_settle */
    bool is_locked;
};

/* Returns false, after a notice, if there is no place to record. */
bool claim_create(struct claim *claim, const char *program);

/* The start-up is over: no descriptor stays open. */
void claim_settle(struct claim *claim);

/* Gives up the rank's lock. */
void claim_give_up(struct claim *claim);
