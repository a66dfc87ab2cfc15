/*
 * An installed package counts as the user's code if it is the program, as under `python3 -m
 * solver`. A process has one program, whatever package a thread may start in.
 */
#pragma once

#include "runtime/python/frames.h"

/* In the shelter: learns what the command line tells. */
void adoption_init(void);

/* If the user wrote none of the frames, those of the program's package become the user's. */
void adopt_package(struct python_frames *frames, bool is_main_thread);
