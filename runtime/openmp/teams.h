/* OpenMP teams and constructs, whichever runtime reports them. An address lies inside the
 * construct's code. */
#pragma once

#include "runtime/core/thread.h"

struct team;

/* On the thread that forks, before the others start. NULL if the team is not recorded. */
struct team *team_fork(uintptr_t address, unsigned most_threads);

/* On each of its threads. The thread that forked it has index 0. */
void team_begin(struct team *team, unsigned index, unsigned size);

/* On the thread that forked it. The workers are asleep by now, and leave it at their next event. */
void team_join(struct team *team);

/* With an address of 0, the construct is the innermost parallel region's own. */
void construct_enter(enum region_kind kind, uintptr_t address);

/* A thread's share of a loop or of sections. Outside a team it is plain code, and no region. */
void work_enter(enum region_kind kind, uintptr_t address);
void work_leave(void);

/* The innermost of this kind that is open within the innermost parallel region, or NULL. */
const struct frame *construct_find(const struct thread *thread, enum region_kind kind);

/* Does nothing unless there is such a one. */
void construct_leave(enum region_kind kind);
