/*
 * A lock. It is taken in the shelter, where nothing can interrupt its holder; the one exception,
 * MPI's, is given up for a thread that has left by a jump.
 */
#pragma once

#include <stdint.h>

struct lock {
    uintptr_t word; /* 0, or its holder; the lowest bit tells that others wait */
};

void lock_take(struct lock *lock);
void lock_release(struct lock *lock);

/* Releases it if the calling thread holds it. */
void lock_abandon(struct lock *lock);
