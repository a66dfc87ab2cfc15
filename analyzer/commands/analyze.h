/* waitline analyze */
#pragma once

#include "analyzer/commands/command.h"

bool command_analyze(struct invocation *invocation, GError **error);
