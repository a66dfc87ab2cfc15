/* waitline export */
#pragma once

#include "analyzer/commands/command.h"

bool command_export(struct invocation *invocation, GError **error);
