/* waitline score */
#pragma once

#include "analyzer/commands/command.h"

bool command_score(struct invocation *invocation, GError **error);
