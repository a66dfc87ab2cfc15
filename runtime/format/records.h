/*
 * The record format: all that a rank knows apart from its events.
 *
 * A rank's state file is a sequence of these records, which the runtime updates in place through a
 * mapping, so that it is current whenever the process dies. The writer adds the records marked
 * below to make the rank's summary; an experiment's summary is those of its ranks, end to end.
 *
 * Records are little-endian and a multiple of 8 bytes long. Readers skip kinds that they do not
 * know. Any other change to a record needs a new FORMAT_VERSION and a migration.
 */
#pragma once

#include <stdint.h>

#define FORMAT_MAGIC "WAITLINE"
#define NO_ID UINT32_MAX

/* As the module of a region or a sample: the offset is then the id of a python_record. */
#define PYTHON_MODULE (NO_ID - 1)

enum {
    FORMAT_VERSION = 6,
    OLDEST_FORMAT_VERSION = 1, /* later ones add kinds, flags, and fields where 1 has zeros */
    MAX_RANKS = 1 << 24,
    FOLD_DEPTH = 100,  /* below this depth, recursion is folded into one call path */
    SIZE_CLASSES = 16, /* powers of 4, from "up to 4 bytes" to "over 1 GB" */
    MAX_COUNTERS = 6,
    USAGE_POINTS = 128,
    CPU_MASK_WORDS = 16,
};

enum record_kind {
    RECORD_END,
    RECORD_PADDING,
    RECORD_PROCESS,
    RECORD_TEXT,
    RECORD_MODULE,
    RECORD_REGION,
    RECORD_THREAD,
    RECORD_NODE,
    RECORD_GROUP,
    RECORD_COMM,
    RECORD_WINDOW,
    RECORD_PEER,
    RECORD_REQUEST,
    RECORD_FILE,
    RECORD_SAMPLE,
    RECORD_USAGE,
    RECORD_NAME,  /* added by the writer */
    RECORD_TEAM,  /* added by the writer */
    RECORD_PLACE, /* added by the writer */
    RECORD_SEAL,  /* added by the writer, last */
    RECORD_SCHEDULE,
    RECORD_BUFFERED,
    RECORD_SITE, /* added by the writer */
    RECORD_STRETCH,
    RECORD_PYTHON,  /* the writer makes places of these, and leaves them out */
    RECORD_INLINED, /* added by the writer */
    RECORD_COUNTS,
    RECORD_GPU, /* these four are in gpu_records.h */
    RECORD_GPU_STREAM,
    RECORD_GPU_WORK,
    RECORD_GPU_LOCATION, /* added by the writer */
    RECORD_ENERGY,       /* see energy.h */
    RECORD_KIND_COUNT,

    /* These are about the file, not the rank. */
    RECORD_HEAD = 0x100,
    RECORD_SHARED,
    RECORD_BY_KEY = 0x200, /* added to a kind: a shared record's key stands for its strings */
};

struct record {
    uint32_t kind;
    uint32_t size; /* in bytes, this header included */
};

struct clock_reading {
    uint64_t ticks;
    uint64_t steady_ns; /* gives the tick rate */
    uint64_t wall_ns;   /* places the host among the others */
};

enum mode { MODE_TRACE, MODE_PROFILE, MODE_OFF };

enum process_flag {
    PROCESS_EXITED = 1 << 0,
    PROCESS_WINDOW_CLOSED = 1 << 1,
    PROCESS_MPI_STARTED = 1 << 2,
    PROCESS_MPI_FINISHED = 1 << 3,
    PROCESS_PAUSED_ONCE = 1 << 4,
    PROCESS_STATE_LOST = 1 << 5,   /* the state file could not grow; recording ended there */
    PROCESS_PATHS_CAPPED = 1 << 6, /* some call paths were pooled */
    PROCESS_MPI_BYPASSED = 1 << 7, /* the program's MPI calls do not reach the runtime */
    PROCESS_HAS_HOOKS = 1 << 8,
    PROCESS_UNLOCKED = 1 << 9,     /* before version 3: no lock tells if the rank lives */
    PROCESS_RUNNING = 1 << 10,     /* set by the writer: this is a snapshot */
    PROCESS_EVENTS_LOST = 1 << 11, /* set by the writer: the buffers were damaged */
    PROCESS_IO_WATCHED = 1 << 12,
    PROCESS_SAMPLED_BY_TIMER = 1 << 13,
    PROCESS_CRASHED = 1 << 14,       /* `exit_status` is the number of the signal */
    PROCESS_AT_FILE_LIMIT = 1 << 15, /* the state was lost to `ulimit -f`, not to a full disk */
    PROCESS_OUT_OF_MEMORY = 1 << 16, /* or to a lack of memory */
    PROCESS_SPILLED = 1 << 17,
    PROCESS_SEEN_FROM_AFAR = 1 << 18, /* set by the writer: its node may have held pages back */
    PROCESS_OTHERS_LOST = 1 << 19,    /* set by the writer: some ranks' records are missing */
    PROCESS_GROUP_LOST = 1 << 20,     /* set by the writer: a shared list of members is missing */
};

enum trace_end {
    TRACE_WHOLE,
    TRACE_AT_LIMIT,
    TRACE_NO_SPACE,
    TRACE_FILE_LIMIT,
    TRACE_NO_MEMORY,
    TRACE_END_COUNT
};

struct process_record {
    struct record header;
    char magic[8];
    uint32_t version;
    uint32_t flags;
    uint32_t rank;
    uint32_t size;
    uint32_t recording_ranks; /* how many may; 0 while the job's size is not known */
    uint32_t mode;
    int32_t exit_status;
    uint32_t trace_end;
    uint32_t sample_hz;
    uint32_t latest; /* which of `readings` is whole and newest */
    struct clock_reading start;
    struct clock_reading readings[2];
    uint64_t trace_end_ticks;
    uint64_t end_ticks; /* 0 until recording ends */
    uint64_t memory_bytes;
    uint64_t flushes;
    uint64_t chunks;
    uint64_t visit_cost_ticks; /* what recording one call costs here */
    uint64_t tool_ticks;       /* spent in start-up, filters and sampling */
    uint64_t parallel_ticks;   /* recorded time between MPI_Init and MPI_Finalize */
    uint64_t parallel_since;   /* when the stretch that is not yet in it began, or 0 */
    uint64_t foreign_messages; /* exchanged with processes outside MPI_COMM_WORLD */
    uint64_t dropped_samples;
    uint64_t message_sizes[SIZE_CLASSES];
    char host[72];
    char boot_id[40];
};

enum text_role {
    TEXT_PROGRAM,
    TEXT_COMMAND,
    TEXT_EXCLUDED_CALL,   /* an MPI function that the program called and the filter left out */
    TEXT_UNMATCHED_RULES, /* a line per filter rule that matched nothing in one module */
    TEXT_COUNTER,         /* the name of the next counter in sample records */
    TEXT_NOTICE,
    TEXT_EXECUTABLE, /* its path */
};

struct text_record {
    struct record header;
    uint32_t role;
    char text[];
};

struct module_record {
    struct record header;
    uint32_t id;
    uint32_t build_id_size;
    uint8_t build_id[32];
    char path[];
};

enum region_kind {
    REGION_FUNCTION,
    REGION_MPI,
    REGION_USER,
    REGION_OMP_PARALLEL,
    REGION_OMP_BARRIER,
    REGION_OMP_IMPLICIT_BARRIER,
    REGION_OMP_CRITICAL,
    REGION_OMP_TASK,
    REGION_OMP_TASKWAIT,
    REGION_IO,
    REGION_CALLER,    /* found by unwinding the stack of an MPI call: its visits are not known */
    REGION_CALL_SITE, /* likewise, with the line of its call */
    REGION_FLUSH,
    REGION_POOL, /* stands for the call paths past the limit */
    REGION_OMP_LOCK,
    REGION_OMP_LOOP,
    REGION_OMP_SECTIONS,
    REGION_GPU_CALL, /* of the host */
    REGION_GPU_KERNEL,
    REGION_KIND_COUNT
};

enum region_flag {
    REGION_THROTTLED = 1 << 0,
    REGION_INLINED = 1 << 1, /* its hooks were seen inside its caller's code */
    REGION_LIBRARY = 1 << 2, /* a caller that is not the program's own code */
    REGION_PHASE = 1 << 3,   /* these two are Score-P's types, and mark the steps */
    REGION_DYNAMIC = 1 << 4,
    REGION_RANGE = 1 << 5,    /* it may be left and entered again within one visit */
    REGION_KERNEL = 1 << 6,   /* of Kokkos; or an OpenMP construct within one, and with its name */
    REGION_PLUMBING = 1 << 7, /* set by the writer: it only passes kernels or ranges on */
};

struct region_record {
    struct record header;
    uint32_t id;
    uint32_t kind;
    uint32_t role; /* an OTF2 region role, for MPI and I/O calls */
    uint32_t flags;
    uint32_t module; /* NO_ID for a region that is known by name */
    union {
        uint32_t line;
        uint32_t further_out; /* a GPU's call, until it is named: 1 + its region one frame up */
    };
    uint64_t offset; /* of an MPI function: inside the instruction that calls it, or 0 */
    char text[];     /* name, then file */
};

struct name_record {
    struct record header;
    uint32_t region;
    uint32_t line;
    char text[]; /* name, linkage name, then file */
};

enum blocked_kind { BLOCKED_NOT, BLOCKED_MESSAGE, BLOCKED_COLLECTIVE, BLOCKED_REQUESTS };

/* What a call waits for. Peers are ranks within the communicator. */
struct awaited {
    uint32_t kind;
    uint32_t comm;
    int32_t source; /* AWAITED_NONE, AWAITED_ANY, a rank, or AWAITED_MEMBERS */
    union {
        struct {
            int32_t receive_tag;
            int32_t destination;
            int32_t send_tag;
        };
        struct { /* with AWAITED_MEMBERS; these outlast the call. See signatures.h */
            uint32_t signature;
            uint32_t previous_signature; /* on the same communicator, or 0 */
            uint32_t low_instance;
        };
    };
    uint64_t instance; /* which collective of the communicator; which of the thread's waits */
};

enum { AWAITED_ANY = -1, AWAITED_NONE = -2, AWAITED_MEMBERS = -3 };

struct thread_record {
    struct record header;
    uint32_t id;
    uint32_t birth; /* threads are numbered in this order */
    uint32_t node;  /* where the thread is */
    uint32_t paused;
    uint64_t last_ticks;
    uint64_t join_ticks; /* when the OpenMP team that the thread is still inside ended, or 0 */
    uint32_t polling_node;
    uint32_t uses; /* how many threads have had this record */
    uint64_t polled_ticks;
    struct awaited awaited;
    uint64_t events;      /* set by the writer */
    uint64_t chunks;      /* how many it has begun */
    uint32_t has_crashed; /* it took the signal of PROCESS_CRASHED */
    uint32_t writing_ms;  /* set by the rank's own writer, on one thread: what all of that took */
    uint64_t event_bytes; /* set by the writer: the size of its OTF2 file, or 0 */
    uint64_t event_checksum;
    uint64_t padding; /* keeps other threads' records off this cache line */
};

/* A call path on one thread. A parent has a lower id, and may belong to another thread. */
struct node_record {
    struct record header;
    uint32_t id;
    uint32_t parent; /* NO_ID for a thread's root, which has no region */
    uint32_t region;
    uint32_t thread;
    struct node_totals {
        uint64_t visits;
        uint64_t ticks; /* exclusive */
    } totals[2];        /* while recording; while paused */
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t buffer_bytes; /* of events other than enter and leave */
    uint64_t otf2_bytes;
    uint64_t merged_visits; /* polls and throttled MPI calls, which have no enter and leave */
};

/* See groups.h. */
struct group_record {
    struct record header;
    uint32_t id;
    uint32_t size;
    uint32_t form;
    uint32_t words[];
};

enum { IDENTITY_WORLD = 1, IDENTITY_SELF = 2 };

struct comm_record {
    struct record header;
    uint32_t id;
    uint32_t parent;
    uint32_t group;
    uint32_t remote_group; /* NO_ID unless it is an inter-communicator */
    uint64_t identity;     /* the same on every member */
    uint64_t collectives;  /* how many this rank has entered */
};

struct window_record {
    struct record header;
    uint32_t id;
    uint32_t comm;
    uint64_t identity;
};

/* Point-to-point traffic with one world rank. */
struct peer_record {
    struct record header;
    uint32_t rank;
    uint32_t unused;
    uint64_t messages_sent;
    uint64_t bytes_sent;
    uint64_t messages_received;
    uint64_t filtered_send_tags; /* a bit per tag modulo 64 that an excluded call used */
    uint64_t filtered_receive_tags;
};

struct request_record {
    struct record header;
    uint32_t thread; /* with `wait`, names the last blocking call that was given the request */
    uint32_t active;
    uint64_t wait;
    struct awaited awaited;
};

struct team_record {
    struct record header;
    uint32_t id; /* follows the ids of the communicators */
    uint32_t size;
    uint32_t threads[]; /* thread numbers, by index in the team */
};

enum io_direction { IO_READ, IO_WRITE, IO_METADATA, IO_DIRECTIONS };

struct file_record {
    struct record header;
    uint32_t id;
    uint32_t is_pool; /* stands for the files past the limit */
    struct io_totals {
        uint64_t calls;
        uint64_t bytes;
        uint64_t ticks;
    } totals[IO_DIRECTIONS];
    uint64_t sizes[SIZE_CLASSES];
    char path[];
};

/* One thread's calls of stdio, Fortran or C++ streams on a file, apart from the kernel's. */
struct buffered_record {
    struct record header;
    uint32_t file;
    uint32_t direction;
    uint32_t thread;
    uint32_t unused;
    uint64_t calls;
    uint64_t timed_calls; /* the others' part of the time is estimated */
    uint64_t ticks;
};

enum sample_kind {
    SAMPLE_FRAME, /* a caller; the offset lies inside its call instruction */
    SAMPLE_CPU,
    SAMPLE_BLOCKED, /* timed in a sleep or in I/O called from this offset */
    SAMPLE_MPI,     /* inside the MPI call made from this offset */
    SAMPLE_OFF_CPU, /* the rest of the time for which the thread did not run */
    SAMPLE_KERNEL,  /* CPU time that no sample caught; its parent is the next that came, if any */
};

/* One frame in a thread's tree of sampled stacks. A parent has a lower id. */
struct sample_record {
    struct record header;
    uint32_t id;
    uint32_t parent;
    uint32_t thread;
    uint32_t kind;
    uint32_t module;
    uint32_t region; /* the MPI or I/O call, or NO_ID */
    uint64_t offset;
    uint64_t samples;
    uint64_t ns;
    uint64_t counters[MAX_COUNTERS];
};

/* Stretches are sorted by the number of bits in their ticks. */
enum { STRETCH_UNSORTED = 0, STRETCH_CLASSES = 65 };

/*
 * Without hooks: the stretches of one class and period that a node's own time is made of, or one
 * stack's samples within those. An unsorted stretch has not ended in a call, and has only its
 * samples.
 */
struct stretch_record {
    struct record header;
    uint32_t node;
    uint32_t class;
    uint32_t sample; /* NO_ID for the stretches themselves */
    uint32_t period; /* they ended after so many milliseconds of the process; 0 if unsorted */
    uint64_t amount; /* their ticks; the samples' nanoseconds */
};

enum instruction_class {
    INSTRUCTION_UNKNOWN,
    INSTRUCTION_SCALAR,
    INSTRUCTION_VECTOR,
    INSTRUCTION_MEMORY,
    INSTRUCTION_OTHER,
    INSTRUCTION_CLASSES
};

enum place_flag {
    PLACE_INLINED = 1 << 0,
    PLACE_LIBRARY = 1 << 1,  /* it is not the program's own code */
    PLACE_OUTLINED = 1 << 2, /* the body of an OpenMP construct */
};

/*
 * The source of a sample record: a place per inlined frame, outermost first. As a RECORD_SITE, the
 * line that makes a region's call; `sample` is then that region. As a RECORD_INLINED, likewise
 * each function that is inlined at a call site.
 */
struct place_record {
    struct record header;
    uint32_t sample;
    uint32_t line;
    uint32_t function_line;
    uint32_t instruction;
    uint32_t flags;
    char text[]; /* function, its linkage name, its file, then the line's file */
};

/* A line of Python; or, without a file, something that Python code knows by name. */
struct python_record {
    struct record header;
    uint32_t id;
    uint32_t line;
    uint32_t function_line;
    uint32_t flags; /* PLACE_LIBRARY or none */
    char text[];    /* function, then file */
};

struct usage_point {
    uint64_t ticks;
    uint64_t resident_bytes;
    uint64_t cpu_ns;
    uint64_t preemptions;
    uint64_t bytes_read;
    uint64_t bytes_written;
};

struct usage_record {
    struct record header;
    uint32_t count;
    uint32_t cpus; /* that the process may run on */
    uint64_t node_bytes;
    uint64_t peak_resident_bytes;
    uint64_t cpu_mask[CPU_MASK_WORDS];
    struct usage_point latest;
    struct usage_point points[USAGE_POINTS]; /* thinned as the run grows */
};

struct count_point {
    uint64_t ticks;
    uint64_t totals[MAX_COUNTERS];
};

/* One thread's counters over time. */
struct counts_record {
    struct record header;
    uint64_t count;
    uint64_t spacing_ticks;
    struct count_point latest;
    struct count_point points[USAGE_POINTS]; /* thinned as the run grows; the first is its start */
};

struct schedule_reading {
    uint64_t ticks;
    uint64_t cpu_ns;
    uint64_t ready_ns; /* the thread was ready to run, and had no core */
};

/*
 * What the scheduler gave a thread while it was recorded, between MPI_Init and MPI_Finalize if
 * there are such. The rank counts whole stretches; the monitor tells how far an open one has come.
 */
struct schedule_record {
    struct record header;
    uint32_t thread;
    int32_t tid; /* 0 once it has ended */
    uint32_t is_open;
    uint32_t node_cores;       /* set by the monitor: how many the job may use on the node, or 0 */
    int32_t latest_tid;        /* set by the monitor: whose `latest` is */
    uint32_t working_ready_ms; /* so much of the ready time, at least, lay outside MPI calls */
    uint64_t earlier_offset;   /* of the one before it in the state file, or 0 */
    struct schedule_reading counted;
    struct schedule_reading since; /* the start of the open stretch */
    struct schedule_reading latest;
    uint64_t cpu_mask[CPU_MASK_WORDS]; /* that it may run on, at the last reading */
    struct core_speed {
        uint64_t readings;
        uint64_t ticks; /* that those stand for */
        uint64_t loops; /* of a fixed length, that the core could have run in them */
    } speed;
};

/*
 * Strings or members that many ranks have. A file holds each once, with the first rank to use it.
 */
struct shared_record {
    struct record header;
    uint64_t key; /* the XXH64 of the bytes */
    char bytes[];
};

struct seal_record {
    struct record header;
    uint8_t md5[16]; /* of the rank's records before this one */
};

/* The class of a message or an access of this many bytes. */
static inline unsigned size_class(uint64_t bytes)
{
    unsigned class = bytes <= 4 ? 0 : (63 - __builtin_clzll(bytes - 1)) / 2;
    return class < SIZE_CLASSES ? class : SIZE_CLASSES - 1;
}

static inline uint32_t stretch_class(uint64_t ticks)
{
    return 64 - __builtin_clzll(ticks | 1);
}

/* What is counted, if the open stretch ends with this reading. */
static inline struct schedule_reading schedule_total_at(const struct schedule_record *record,
                                                        const struct schedule_reading *end)
{
    const struct schedule_reading *start = &record->since;
    struct schedule_reading total = record->counted;
    if (record->is_open && end->ticks > start->ticks) {
        total.ticks += end->ticks - start->ticks;
        total.cpu_ns += end->cpu_ns > start->cpu_ns ? end->cpu_ns - start->cpu_ns : 0;
        total.ready_ns += end->ready_ns > start->ready_ns ? end->ready_ns - start->ready_ns : 0;
    }
    return total;
}

/* The same up to the monitor's last reading. */
static inline struct schedule_reading schedule_total(const struct schedule_record *record)
{
    return record->latest_tid == record->tid ? schedule_total_at(record, &record->latest)
                                             : record->counted;
}
