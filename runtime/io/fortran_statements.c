/* gfortran's READ and WRITE statements. Each is a call that begins it, and a call that ends it. */
#include "runtime/core/process.h"
#include "runtime/io/access.h"
#include "runtime/io/buffered.h"
#include "runtime/io/detours.h"

enum { HAS_INTERNAL_UNIT = 1 << 14, FIRST_NEW_UNIT = -10, KNOWN_UNITS = 4 };

/* The start of what the compiler passes. */
struct statement {
    int32_t flags;
    int32_t unit;
};

enum { BEGIN_READ, END_READ, BEGIN_WRITE, END_WRITE, DESCRIPTOR_OF_UNIT, FUNCTIONS };

static struct detour detours[FUNCTIONS];

static THREAD_LOCAL uint32_t depth;
static THREAD_LOCAL struct known_unit {
    int32_t unit;
    int32_t descriptor;
    uint32_t changes; /* of descriptors when it was asked, plus one */
} known_units[KNOWN_UNITS];

/* This takes the unit's lock, as the statement is about to. */
static int descriptor_of(int32_t unit)
{
    struct known_unit *known = &known_units[(uint32_t)unit % KNOWN_UNITS];
    uint32_t changes = descriptors_changes() + 1;
    if (known->unit != unit || known->changes != changes) {
        int32_t (*ask)(const int32_t *) = detours[DESCRIPTOR_OF_UNIT].real;
        *known = (struct known_unit){unit, ask(&unit), changes};
    }
    return known->descriptor;
}

/* A statement within another may be on the same unit, which is locked then. */
ALWAYS_INLINE void begin(int function, struct statement *statement, enum io_direction direction,
                         uintptr_t position)
{
    bool is_external = !(statement->flags & HAS_INTERNAL_UNIT) &&
                       (statement->unit >= 0 || statement->unit <= FIRST_NEW_UNIT);
    if (!depth++ && is_external && process_is_recording())
        buffered_begin_statement(descriptor_of(statement->unit), direction, position);
    ((void (*)(struct statement *))detours[function].real)(statement);
}

ALWAYS_INLINE void end(int function, struct statement *statement, uintptr_t position)
{
    ((void (*)(struct statement *))detours[function].real)(statement);
    if (depth && !--depth)
        buffered_end_statement(position);
}

static void begin_read(struct statement *statement)
{
    begin(BEGIN_READ, statement, IO_READ, HERE);
}

static void end_read(struct statement *statement)
{
    end(END_READ, statement, HERE);
}

static void begin_write(struct statement *statement)
{
    begin(BEGIN_WRITE, statement, IO_WRITE, HERE);
}

static void end_write(struct statement *statement)
{
    end(END_WRITE, statement, HERE);
}

static struct detour detours[FUNCTIONS] = {
    [BEGIN_READ] = {"_gfortran_st_read", begin_read},
    [END_READ] = {"_gfortran_st_read_done", end_read},
    [BEGIN_WRITE] = {"_gfortran_st_write", begin_write},
    [END_WRITE] = {"_gfortran_st_write_done", end_write},
    [DESCRIPTOR_OF_UNIT] = {"_gfortran_fnum_i4"},
};

void fortran_statements_watch(void)
{
    detours_install(detours, FUNCTIONS, FUNCTIONS);
}
