/* The points at which the core calls on the event sources. runtime/sources.c connects them. */
#pragma once

struct thread;

void sources_start(void);
void sources_before_exit(void);
void sources_stop(void);

/* On the thread itself, while it is busy. */
void sources_thread_start(struct thread *thread);
void sources_thread_stop(struct thread *thread);

/* On the monitor's thread, several times a second. */
void sources_tick(void);
