/*
 * The event format: what a thread appends to its trace buffer.
 *
 * One list of kinds serves the runtime that encodes events, the writer that decodes them and the
 * scorer that sizes them. An event is a 32-bit word (its kind, and the ticks since the event
 * before it) followed by the fields that the list names. Kinds and fields are only ever added.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum event_field {
    FIELD_REGION = 1 << 0, /* 32-bit fields */
    FIELD_COMM = 1 << 1,
    FIELD_PEER = 1 << 2,
    FIELD_TAG = 1 << 3,
    FIELD_REQUEST = 1 << 4,
    FIELD_OPERATION = 1 << 5,
    FIELD_BYTES = 1 << 6, /* 64-bit fields */
    FIELD_RECEIVED = 1 << 7,
    FIELD_COUNT = 1 << 8,
    FIELD_TICKS = 1 << 9,

    FIELDS_CHANNEL = FIELD_COMM | FIELD_PEER | FIELD_TAG,
    FIELDS_MESSAGE = FIELDS_CHANNEL | FIELD_BYTES,
    FIELDS_COLLECTIVE = FIELD_OPERATION | FIELD_COMM | FIELD_PEER | FIELD_BYTES | FIELD_RECEIVED,
    FIELDS_TRANSFER = FIELD_COMM | FIELD_PEER | FIELD_REQUEST | FIELD_BYTES,
};

enum { NARROW_FIELDS = 6, WIDE_FIELDS = 4 };

/*
 * X(kind, fields, OTF2 bytes beside the fields). OTF2 spends a byte on a record's type, one on its
 * length unless it has a single field, and nine on a new time stamp. Only enters and leaves bring
 * a new time: every other event shares the time of the one before or after it.
 */
#define EVENT_KINDS(X)                                                      \
    X(END, 0, 0)                                                            \
    X(ENTER, FIELD_REGION, 10)                                              \
    X(LEAVE, 0, 10)                                                         \
    X(GAP, FIELD_TICKS, 0)                                                  \
    X(FLUSH, FIELD_TICKS, 19)                                               \
    X(POLLS, FIELD_REGION | FIELD_RECEIVED | FIELD_COUNT | FIELD_TICKS, 9)  \
    X(PAUSE, 0, 3)                                                          \
    X(RESUME, 0, 12)                                                        \
    X(SEND, FIELDS_MESSAGE, 2)                                              \
    X(RECV, FIELDS_MESSAGE, 2)                                              \
    X(ISEND, FIELDS_MESSAGE | FIELD_REQUEST, 2)                             \
    X(ISEND_COMPLETE, FIELD_REQUEST, 1)                                     \
    X(IRECV_REQUEST, FIELD_REQUEST, 1)                                      \
    X(IRECV, FIELDS_MESSAGE | FIELD_REQUEST, 2)                             \
    X(CANCELLED, FIELD_REQUEST, 1)                                          \
    X(PROBED, FIELDS_CHANNEL, 16)                                           \
    X(COLLECTIVE_BEGIN, 0, 2)                                               \
    X(COLLECTIVE_END, FIELDS_COLLECTIVE, 2)                                 \
    X(ICOLLECTIVE_REQUEST, FIELD_REQUEST, 2)                                \
    X(ICOLLECTIVE_COMPLETE, FIELDS_COLLECTIVE | FIELD_REQUEST, 2)           \
    X(NEIGHBOUR, FIELDS_CHANNEL, 16)                                        \
    X(SKIPPED_SENDS, FIELDS_CHANNEL | FIELD_COUNT, 16)                      \
    X(SKIPPED_RECEIVES, FIELDS_CHANNEL | FIELD_COUNT, 16)                   \
    X(SKIPPED_COLLECTIVES, FIELDS_CHANNEL | FIELD_COUNT, 16)                \
    X(WINDOW_CREATE, FIELD_COMM, 2)                                         \
    X(WINDOW_DESTROY, FIELD_COMM, 2)                                        \
    X(PUT, FIELDS_TRANSFER, 2)                                              \
    X(GET, FIELDS_TRANSFER, 2)                                              \
    X(ATOMIC, FIELDS_TRANSFER | FIELD_OPERATION | FIELD_RECEIVED, 2)        \
    X(TRANSFER_COMPLETE, FIELD_COMM | FIELD_REQUEST, 2)                     \
    X(TEAM, FIELDS_CHANNEL | FIELD_REQUEST, 4)                              \
    X(IO_BEGIN, FIELD_COMM | FIELD_OPERATION | FIELD_BYTES, 4)              \
    X(IO_COMPLETE, FIELD_COMM | FIELD_BYTES, 3)                             \
    X(REENTER, FIELD_REGION, 16)                                            \
    X(MEETING, FIELD_COMM | FIELD_TAG | FIELD_COUNT, 14)                    \
    X(FENCE_BEGIN, 0, 2)                                                    \
    X(FENCE_END, FIELD_COMM | FIELD_COUNT, 15)                              \
    X(EPOCH, FIELD_COMM | FIELD_TAG | FIELD_OPERATION, 2)                   \
    X(SKIPPED_EPOCHS, FIELD_COMM | FIELD_TAG | FIELD_COUNT, 14)             \
    X(WINDOW_LOCK, FIELD_COMM | FIELD_PEER | FIELD_OPERATION, 3)            \
    X(WINDOW_UNLOCK, FIELD_COMM | FIELD_PEER, 3)                            \
    X(WINDOW_FLUSH, FIELD_COMM | FIELD_PEER, 3)                             \
    X(LOCK_ACQUIRE, FIELD_TAG | FIELD_REQUEST, 3)                           \
    X(LOCK_RELEASE, FIELD_TAG | FIELD_REQUEST, 3)                           \
    X(GPU_LAUNCH, FIELD_REQUEST, 7)                                         \
    X(GPU_CALL, FIELD_PEER | FIELD_TAG | FIELD_OPERATION | FIELD_BYTES, 12) \
    X(GPU_WORK, FIELD_TAG | FIELD_REQUEST | FIELD_BYTES | FIELD_RECEIVED | FIELD_COUNT, 12)

enum event_kind {
#define X(kind, fields, otf2_bytes) EVENT_##kind,
    EVENT_KINDS(X)
#undef X
        EVENT_KIND_COUNT
};

static const struct {
    uint16_t fields;
    uint8_t words; /* the head included; a wide field counts twice */
    uint8_t otf2_bytes;
} event_layouts[EVENT_KIND_COUNT] = {
#define X(kind, fields, otf2_bytes)                                                          \
    {fields, 1 + __builtin_popcount(fields) + __builtin_popcount((fields) >> NARROW_FIELDS), \
     otf2_bytes},
    EVENT_KINDS(X)
#undef X
};

/* The members stand in the order of the field bits. */
struct event {
    enum event_kind kind;
    union {
        uint32_t narrow[NARROW_FIELDS];
        struct {
            uint32_t region;
            union {
                uint32_t comm;
                uint32_t window;
                uint32_t file;
                uint32_t forker; /* TEAM: the thread that started the team */
            };
            union {
                uint32_t peer; /* a rank within the communicator; a collective's root */
                uint32_t team_index;
                uint32_t context; /* of a GPU */
            };
            union {
                uint32_t tag;
                uint32_t team_size;
                uint32_t series; /* MEETING: 0, or the meeting that made its file or window */
                uint32_t group;
                uint32_t lock;
                uint32_t stream; /* GPU_CALL: the vendor's number for it */
                uint32_t work;   /* GPU_WORK: the id of its record */
            };
            union {
                uint32_t request;
                uint32_t team_serial; /* counts the forker's teams */
                uint32_t acquisition; /* counts those of the lock */
                uint32_t launch;
            };
            /* OTF2's code for it, or for its type, mode or level. GPU_CALL: a bit per attribute */
            uint32_t operation;
        };
    };
    union {
        uint64_t wide[WIDE_FIELDS];
        struct {
            union {
                uint64_t bytes;
                uint64_t gpu_event;
            };
            union {
                uint64_t received;
                uint64_t end_ticks; /* POLLS: when the run of polls ended */
                uint64_t start_ns;  /* GPU_WORK, like its end: on the steady clock */
            };
            union {
                uint64_t count; /* MEETING and FENCE_END: its number in its series, from 1 */
                uint64_t end_ns;
            };
            uint64_t ticks; /* the length of a gap, a flush, or all polls of a run */
        };
    };
};

/* The peer of a lock or a flush that holds for all of a window's ranks. */
#define ALL_PEERS UINT32_MAX

enum {
    EVENT_KIND_BITS = 6,
    EVENT_DELTA_LIMIT = 1 << (32 - EVENT_KIND_BITS), /* a longer delta needs a GAP event */
    EVENT_MAX_WORDS = 12,
    CHUNK_BYTES = 4096,
    CHUNK_WORDS = (CHUNK_BYTES - 16) / 4,
};

/* The unit in which threads share the buffer. Its events end at the first zero word. */
struct chunk {
    uint32_t owner; /* the thread's id plus one; 0 while the chunk is free */
    uint32_t sequence;
    uint64_t start_ticks;
    uint32_t words[CHUNK_WORDS];
};

ALWAYS_INLINE uint32_t event_head(enum event_kind kind, uint64_t delta_ticks)
{
    return (uint32_t)delta_ticks << EVENT_KIND_BITS | kind;
}

ALWAYS_INLINE size_t event_words(enum event_kind kind)
{
    return event_layouts[kind].words;
}

ALWAYS_INLINE size_t event_buffer_bytes(enum event_kind kind)
{
    return event_words(kind) * sizeof(uint32_t);
}

/* OTF2 stores a number as a length and its significant bytes, and "undefined" in one byte. */
ALWAYS_INLINE size_t otf2_number_bytes(uint64_t value)
{
    return value == 0 || value == UINT32_MAX ? 1 : 9 - __builtin_clzll(value) / 8;
}

/* What the event takes in an OTF2 event file. */
ALWAYS_INLINE size_t event_otf2_bytes(const struct event *event)
{
    unsigned fields = event_layouts[event->kind].fields;
    size_t bytes = event_layouts[event->kind].otf2_bytes;
#pragma GCC unroll 8
    for (int field = 0; field < NARROW_FIELDS; field++)
        if (fields & 1u << field)
            bytes += 1u << field == FIELD_OPERATION ? 1 : otf2_number_bytes(event->narrow[field]);
#pragma GCC unroll 8
    for (int field = 0; field < WIDE_FIELDS; field++)
        if (fields & 1u << (NARROW_FIELDS + field))
            bytes += otf2_number_bytes(event->wide[field]);
    return bytes;
}

/* What one visit's enter and leave take. The writer repeats the region in the leave. */
ALWAYS_INLINE size_t visit_buffer_bytes(void)
{
    return event_buffer_bytes(EVENT_ENTER) + event_buffer_bytes(EVENT_LEAVE);
}

ALWAYS_INLINE size_t visit_otf2_bytes(uint32_t region)
{
    return 2 * event_otf2_bytes(&(struct event){.kind = EVENT_ENTER, .region = region});
}

/* Writes the fields, which follow the head word. */
ALWAYS_INLINE void event_encode_fields(uint32_t *words, const struct event *event)
{
    unsigned fields = event_layouts[event->kind].fields;
#pragma GCC unroll 8
    for (int field = 0; field < NARROW_FIELDS; field++)
        if (fields & 1u << field)
            *words++ = event->narrow[field];
#pragma GCC unroll 8
    for (int field = 0; field < WIDE_FIELDS; field++)
        if (fields & 1u << (NARROW_FIELDS + field)) {
            memcpy(words, &event->wide[field], sizeof(uint64_t));
            words += 2;
        }
}

/* Reads the fields of an event whose kind is set. The caller has checked that they are there. */
ALWAYS_INLINE void event_decode_fields(const uint32_t *words, struct event *event)
{
    for (unsigned fields = event_layouts[event->kind].fields; fields; fields &= fields - 1) {
        int field = __builtin_ctz(fields);
        if (field < NARROW_FIELDS) {
            event->narrow[field] = *words++;
        } else {
            memcpy(&event->wide[field - NARROW_FIELDS], words, sizeof(uint64_t));
            words += 2;
        }
    }
}

/* When an event that came at this time ended. */
ALWAYS_INLINE uint64_t event_end_ticks(const struct event *event, uint64_t ticks)
{
    if (event->kind == EVENT_GAP || event->kind == EVENT_FLUSH)
        return ticks + event->ticks;
    return event->kind == EVENT_POLLS && event->end_ticks > ticks ? event->end_ticks : ticks;
}
