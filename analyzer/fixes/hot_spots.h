/* The functions in which faster code could shorten the run. */
#pragma once

#include "analyzer/fixes/fix.h"

/*
 * Of struct fix, with no kind. The stake is half the mean rank's time on its leading thread: the
 * main one, unless that mostly sleeps while another works.
 */
GArray *hot_spots_list(const struct run *run, const GArray *sites, const struct program *program);
