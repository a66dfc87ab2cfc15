/* Gives a run the ranks and the call tree of a Cube file. */
#pragma once

#include "analyzer/cube/anchor.h"
#include "analyzer/run/run.h"

struct thread_place {
    uint32_t rank; /* NO_ID for a location that is no thread */
    uint32_t thread;
};

typedef struct cube_frame {
    uint32_t *nodes;             /* by the cube's path; NO_ID for one that is left out */
    struct thread_place *places; /* by column */
} CubeFrame;

struct cube_frame cube_frame_add(const struct cube *cube, struct run *run);
void cube_frame_deinit(struct cube_frame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CubeFrame, cube_frame_deinit)
