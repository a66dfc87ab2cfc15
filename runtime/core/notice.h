/* Messages to the user, on stderr: once a node, not once a rank. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Notices with the same topic are one notice. */
void notice(const char *topic, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a problem that every rank has alike, such as a bad setting: large jobs stay quiet. */
void notice_shared(const char *text);

/*
 * Whether this process has yet to speak on the topic. Then so has its node, if the folder `marker`
 * can be made, or is "".
 */
bool notice_is_due(const char *topic, char marker[PATH_MAX]);

/* A description of a negative error number, without locale or allocation. */
const char *error_text(long error);
