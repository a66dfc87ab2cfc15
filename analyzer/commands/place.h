/* waitline place */
#pragma once

#include "analyzer/commands/command.h"

bool command_place(struct invocation *invocation, GError **error);
