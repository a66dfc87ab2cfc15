/*
 * gfortran's READ and WRITE statements. Each is a call that begins it, one for each item of its
 * list, and one that ends it. Between those the program computes the items.
 */
#include "runtime/core/process.h"
#include "runtime/io/access.h"
#include "runtime/io/buffered.h"
#include "runtime/io/detours.h"

enum { HAS_INTERNAL_UNIT = 1 << 14, FIRST_NEW_UNIT = -10, KNOWN_UNITS = 4 };
enum { OUTCOME_BITS = 3, MOST_NEW_UNITS = 4096 };

/* clang-format off */
#define ITEM_FUNCTIONS(X)                                                      \
    X(integer) X(integer_write) X(logical) X(logical_write)                    \
    X(real) X(real_write) X(real128) X(real128_write)                          \
    X(complex) X(complex_write) X(complex128) X(complex128_write)              \
    X(character) X(character_write) X(character_wide) X(character_wide_write)  \
    X(array) X(array_write) X(derived)
/* clang-format on */

/* The start of what the compiler passes. */
struct statement {
    int32_t flags;
    int32_t unit;
};

enum {
    BEGIN_READ,
    END_READ,
    BEGIN_WRITE,
    END_WRITE,
    OPEN,
    CLOSE,
    DESCRIPTOR_OF_UNIT,
#define X(type) ITEM_##type,
    ITEM_FUNCTIONS(X)
#undef X
        FUNCTIONS
};

/* The arguments of each fit these registers. */
typedef void item_function(struct statement *statement, void *item, uintptr_t second,
                           uintptr_t third);

static struct detour detours[FUNCTIONS];

static THREAD_LOCAL uint32_t depth;
static THREAD_LOCAL struct known_unit {
    int32_t unit;
    int32_t descriptor;
    uint32_t changes; /* of descriptors when it was asked, plus one */
} known_units[KNOWN_UNITS];

/* A NEWUNIT's number may have served an internal unit since: asking for its descriptor crashes. */
static bool is_new_unit_open[MOST_NEW_UNITS];

/* NULL unless it is such a number. */
static bool *new_unit_state(int32_t unit)
{
    uint32_t index = (uint32_t)FIRST_NEW_UNIT - (uint32_t)unit;
    return index < MOST_NEW_UNITS ? &is_new_unit_open[index] : NULL;
}

static bool is_external(const struct statement *statement)
{
    if (statement->flags & HAS_INTERNAL_UNIT)
        return false;
    const bool *is_open = new_unit_state(statement->unit);
    return is_open ? LOAD(*is_open) : statement->unit >= 0;
}

ALWAYS_INLINE void pass_on(int function, struct statement *statement)
{
    ((void (*)(struct statement *))detours[function].real)(statement);
}

/* The library puts the number that it has chosen into the statement. */
static void open_unit(struct statement *statement)
{
    int32_t asked = statement->unit;
    pass_on(OPEN, statement);
    bool *is_open = new_unit_state(statement->unit);
    bool has_failed = statement->flags & OUTCOME_BITS;
    if (is_open && (has_failed || statement->unit != asked))
        STORE(*is_open, !has_failed);
}

static void close_unit(struct statement *statement)
{
    bool *is_open = new_unit_state(statement->unit);
    if (is_open)
        STORE(*is_open, false);
    pass_on(CLOSE, statement);
}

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
    if (!depth++ && is_external(statement) && process_is_recording())
        buffered_begin_statement(descriptor_of(statement->unit), direction, position);
    pass_on(function, statement);
    if (depth == 1)
        buffered_leave_library();
}

ALWAYS_INLINE void end(int function, struct statement *statement, uintptr_t position)
{
    if (depth == 1)
        buffered_enter_library();
    pass_on(function, statement);
    if (depth && !--depth)
        buffered_end_statement(position);
}

static void pass_item(struct statement *statement, void *item, uintptr_t second, uintptr_t third,
                      item_function *real)
{
    if (depth == 1)
        buffered_enter_library();
    real(statement, item, second, third);
    if (depth == 1)
        buffered_leave_library();
}

#define X(type)                                                                        \
    static void pass_##type(struct statement *statement, void *item, uintptr_t second, \
                            uintptr_t third)                                           \
    {                                                                                  \
        pass_item(statement, item, second, third, detours[ITEM_##type].real);          \
    }
ITEM_FUNCTIONS(X)
#undef X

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

static struct detour detours[FUNCTIONS] = {[BEGIN_READ] = {"_gfortran_st_read", begin_read},
                                           [END_READ] = {"_gfortran_st_read_done", end_read},
                                           [BEGIN_WRITE] = {"_gfortran_st_write", begin_write},
                                           [END_WRITE] = {"_gfortran_st_write_done", end_write},
                                           [OPEN] = {"_gfortran_st_open", open_unit},
                                           [CLOSE] = {"_gfortran_st_close", close_unit},
                                           [DESCRIPTOR_OF_UNIT] = {"_gfortran_fnum_i4"},
#define X(type) [ITEM_##type] = {"_gfortran_transfer_" #type, pass_##type},
                                           ITEM_FUNCTIONS(X)
#undef X
};

void fortran_statements_watch(void)
{
    detours_install(detours, FUNCTIONS, DESCRIPTOR_OF_UNIT + 1);
}
