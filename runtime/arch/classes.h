/* Classing instructions, for the writer. Each processor's writer/classes.c does it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/format/records.h"

/* A processor that needs none has NULL for it. */
struct classifier;

struct classifier *classifier_create(void);
void classifier_destroy(struct classifier *classifier);

/* Classes the first instruction of the code. Returns its length, which is never 0. */
size_t classifier_read(struct classifier *classifier, const uint8_t *code, size_t size,
                       enum instruction_class *class);

/* Where the first branch in the code at this address leads if a value is not zero; else 0. */
uint64_t classifier_follow_true(struct classifier *classifier, const uint8_t *code, size_t size,
                                uint64_t address);
