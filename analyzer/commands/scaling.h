/* waitline scaling */
#pragma once

#include "analyzer/commands/command.h"

bool command_scaling(struct invocation *invocation, GError **error);
