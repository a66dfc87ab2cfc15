/* waitline report */
#pragma once

#include "analyzer/commands/command.h"

bool command_report(struct invocation *invocation, GError **error);
