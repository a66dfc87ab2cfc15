/* The points at which the core calls on the event sources. runtime/sources.c connects them. */
#pragma once

struct thread;

/* All are called in the shelter, but for sources_before_exit. */
void sources_start(void);
void sources_opened(void); /* other threads may record from here on */
void sources_before_exit(void);
void sources_stop(void);
void sources_leave_child(void);

/* On the thread itself, while it is busy. */
void sources_thread_start(struct thread *thread);
void sources_thread_stop(struct thread *thread);

/* On a thread that has abandoned a hook or a wrapper. */
void sources_recover(void);

/* On any thread that has an event, several times a second. */
void sources_tick(void);
