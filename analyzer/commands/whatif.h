/* `waitline whatif`. */
#pragma once

#include "analyzer/commands/command.h"

bool command_whatif(struct invocation *invocation, GError **error);
