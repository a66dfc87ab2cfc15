/*
 * Where CPython keeps what a stack is read from. All is in bytes, and alike on every 64-bit
 * processor. tests/programs/python_layout.c holds each row to that version's own headers.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { OLDEST_PYTHON_MINOR = 9, NEWEST_PYTHON_MINOR = 15 };

/* These are the same in every version. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_SIZE = 16, /* of bytes, of a string, and from 3.11 of code, in units of two bytes */
    TYPE_BASIC_SIZE = 32,
    BYTES_DATA = 32,
    STRING_STATE = 32,
};

/* How the frames that one call of the interpreter's loop runs are told from the next call's. */
enum python_grouping {
    GROUPS_UNMARKED,   /* each frame has a call of its own */
    GROUPS_BY_CALLS,   /* likewise, and the calls have a list on the machine's stack */
    GROUPS_BY_FLAG,    /* that list, and a flag in the outermost frame of each */
    GROUPS_BY_MARKERS, /* each call puts a frame without code on the machine's stack */
};

enum line_format { LINES_AS_STEPS, LINES_AS_RANGES, LINES_AS_LOCATIONS };

struct python_layout {
    enum python_grouping grouping;
    enum line_format line_format;
    uint32_t runtime_finalizing;
    uint32_t runtime_interpreters;
    uint32_t interpreter_next;
    uint32_t interpreter_threads;
    uint32_t thread_next;
    uint32_t thread_id;
    uint32_t thread_frame; /* 0 if the latest call has it */
    uint32_t thread_call;  /* 0 if there is no list of calls */
    uint32_t call_frame;
    uint32_t call_previous;
    uint32_t frame_previous;
    uint32_t frame_code;
    uint32_t frame_instruction;
    uint32_t frame_mark;       /* the byte that has the flag, or tells a marker */
    uint32_t instruction_unit; /* 0 if the frame has a pointer; else the bytes that it counts in */
    uint32_t code_size;
    uint32_t code_name;
    uint32_t code_qualified_name; /* 0 if there is none */
    uint32_t code_file;
    uint32_t code_first_line;
    uint32_t code_lines;
    uint32_t ascii_data;
    uint32_t wide_data;
};

/*
 * The layout of Python 3.`minor`, whose _PyRuntime is at `runtime`. From 3.13 it is taken from the
 * offsets that the interpreter publishes there. Returns false if it is not known, or not sound.
 */
bool python_layout_find(unsigned minor, const void *runtime, struct python_layout *layout);
