/* The settings. One table drives their parsing, `--help` and the options of `waitline run`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/format/records.h"

enum { SETTING_TEXT_MAX = 2048 };

struct counter {
    const char *name;
    uint32_t type; /* as in perf_event_attr */
    uint64_t config;
};

struct counters {
    size_t count;
    const struct counter *items[MAX_COUNTERS];
};

struct energy_setting {
    bool is_on;
    char root[SETTING_TEXT_MAX]; /* the folder that has sys and dev; "" for / */
};

struct settings {
    char output[SETTING_TEXT_MAX];
    uint32_t mode;
    uint64_t memory_bytes;
    uint64_t max_trace_bytes;
    char filter[SETTING_TEXT_MAX];
    bool throttle;
    char buffer_directory[SETTING_TEXT_MAX];
    uint64_t start_after_ns;
    uint64_t stop_after_ns; /* 0: never */
    char ranks[SETTING_TEXT_MAX];
    uint32_t sample_hz;
    bool is_rate_given;
    struct counters counters;
    bool gpu;
    char cupti[SETTING_TEXT_MAX];
    struct energy_setting energy;
};

struct setting {
    const char *variable;
    const char *scorep_variable;
    const char *option;
    const char *placeholder;
    const char *fallback;
    const char *expected; /* completes "expected ..." */
    const char *meaning;
    bool (*parse)(const char *text, void *value);
    size_t offset;
};

extern const struct setting setting_table[];
extern const size_t setting_count;

/* Reads the environment. Each bad value is reported, and gives way to the default. */
void settings_load(struct settings *settings, void (*report)(const char *problem));

/* Set by `waitline run` for the runtime. */
#define RUN_COMMAND_VARIABLE "WAITLINE_RUN_PID"
#define RUN_NOTES_VARIABLE "WAITLINE_RUN_NOTES"
