/* waitline diff */
#pragma once

#include "analyzer/commands/command.h"

bool command_diff(struct invocation *invocation, GError **error);
