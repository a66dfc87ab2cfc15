/*
 * Tells what kind of instruction a sample caught. It is an estimate: a sample lands a little late.
 */
#pragma once

#include "runtime/writer/symbols.h"

struct decoder *decoder_create(void);
void decoder_destroy(struct decoder *decoder);

/*
 * Of the instruction before the offset: the processor takes an interrupt once that one has ended.
 */
enum instruction_class instructions_classify(struct decoder *decoder, const struct symbols *symbols,
                                             uint64_t offset);

/* Where the code goes on if the call that returns to the offset gives true; 0 if that is not seen.
 */
uint64_t instructions_follow_true(struct decoder *decoder, const struct symbols *symbols,
                                  uint64_t offset);
