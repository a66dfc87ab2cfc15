/*
 * Where an unfinished job stopped, what each rank was waiting for, and whether that is a deadlock.
 */
#pragma once

#include "analyzer/explain/explanation.h"

void explain_stops(struct explanation *explanation);
