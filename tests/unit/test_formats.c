#include "runtime/writer/chunks.h"
#include "runtime/writer/summary.h"
#include "tests/unit/units.h"

static struct event random_event(GRand *dice)
{
    struct event event = {.kind = g_rand_int_range(dice, EVENT_PAUSE, EVENT_KIND_COUNT)};
    unsigned fields = event_layouts[event.kind].fields;
    for (int field = 0; field < NARROW_FIELDS; field++)
        event.narrow[field] = fields >> field & 1 ? g_rand_int(dice) : 0;
    for (int field = 0; field < WIDE_FIELDS; field++)
        event.wide[field] = fields >> (NARROW_FIELDS + field) & 1
                                ? (uint64_t)g_rand_int(dice) << 31 | g_rand_int(dice)
                                : 0;
    return event;
}

START_TEST(events_come_back_as_written)
{
    enum { CHUNKS = 3, EVENTS_PER_CHUNK = 80, DELTA = 5 };
    g_autoptr(GRand) dice = g_rand_new_with_seed(_i);
    struct chunk *written = g_new0(struct chunk, CHUNKS);
    for (uint32_t sequence = 0; sequence < CHUNKS; sequence++) {
        struct chunk *chunk = &written[CHUNKS - 1 - sequence];
        *chunk = (struct chunk){.owner = 1, .sequence = sequence};
        uint32_t *word = chunk->words;
        for (int count = 0; count < EVENTS_PER_CHUNK; count++) {
            struct event event = random_event(dice);
            *word = event_head(event.kind, DELTA);
            event_encode_fields(word + 1, &event);
            ck_assert_uint_le(event_words(event.kind), EVENT_MAX_WORDS);
            word += event_words(event.kind);
        }
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(written, CHUNKS * sizeof *written);
    g_autoptr(Chunks) chunks = chunks_create(bytes, NULL);
    struct event_reader reader = event_reader_start(chunks, 0);
    g_rand_set_seed(dice, _i);
    for (int count = 0; count < CHUNKS * EVENTS_PER_CHUNK; count++) {
        struct event expected = random_event(dice);
        struct event found = {0};
        ck_assert(event_reader_next(&reader, &found));
        ck_assert_int_eq(found.kind, expected.kind);
        ck_assert_mem_eq(found.narrow, expected.narrow, sizeof found.narrow);
        ck_assert_mem_eq(found.wide, expected.wide, sizeof found.wide);
    }
    ck_assert(!event_reader_next(&reader, &(struct event){0}) && !reader.is_damaged);
    ck_assert_uint_eq(reader.ticks, CHUNKS * EVENTS_PER_CHUNK * DELTA);
}
END_TEST

/* The chunks overlap to save memory: each has only its header, one event and the end. */
START_TEST(a_million_threads_each_find_their_chunk)
{
    enum { THREADS = 1000000, STRIDE = offsetof(struct chunk, words[2]) };
    g_autofree char *bytes = g_malloc0(THREADS * STRIDE + CHUNK_BYTES);
    g_autoptr(Chunks) chunks = chunks_create(NULL, NULL);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        struct chunk *chunk = (struct chunk *)(bytes + thread * STRIDE);
        chunk->owner = thread + 1;
        chunk->words[0] = event_head(EVENT_LEAVE, thread);
        g_ptr_array_add(chunks->sorted, chunk);
    }
    uint32_t found = 0;
    for (uint32_t thread = 0; thread <= THREADS; thread++) {
        struct event_reader reader = event_reader_start(chunks, thread);
        found += event_reader_next(&reader, &(struct event){0}) && reader.ticks == thread;
    }
    ck_assert_uint_eq(found, THREADS);
}
END_TEST

static GByteArray *sealed_summary(uint32_t version)
{
    struct process_record process = {
        .header = {RECORD_PROCESS, sizeof process}, .version = FORMAT_VERSION, .size = 1};
    memcpy(process.magic, FORMAT_MAGIC, sizeof process.magic);
    g_autoptr(Summary) summary = summary_from_state(&process, sizeof process, NULL);
    summary->process->version = version;
    summary_add(summary, RECORD_TEXT, &(struct text_record){.role = TEXT_PROGRAM},
                offsetof(struct text_record, text), (const char *[]){"app"}, 1);
    GByteArray *bytes = g_byte_array_new();
    summary_seal(summary, bytes);
    return bytes;
}

START_TEST(a_damaged_summary_is_refused)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(_i);
    g_autoptr(GByteArray) bytes = sealed_summary(FORMAT_VERSION);
    size_t used;
    g_autoptr(Summary) whole = summary_from_sealed(bytes->data, bytes->len, &used, NULL);
    ck_assert_str_eq(summary_text(whole, TEXT_PROGRAM), "app");
    ck_assert_uint_eq(used, bytes->len);
    for (int round = 0; round < 100; round++) {
        size_t place = g_rand_int_range(dice, 0, (int)bytes->len);
        g_autofree char *cut = g_memdup2(bytes->data, place);
        ck_assert_ptr_null(summary_from_sealed(cut, place, &used, NULL));
        uint8_t change = g_rand_int_range(dice, 1, 256);
        bytes->data[place] ^= change;
        ck_assert_ptr_null(summary_from_sealed(bytes->data, bytes->len, &used, NULL));
        bytes->data[place] ^= change;
    }
}
END_TEST

START_TEST(an_id_that_comes_twice_is_damage)
{
    struct {
        struct process_record process;
        struct window_record windows[2];
    } state = {
        {.header = {RECORD_PROCESS, sizeof state.process}, .version = FORMAT_VERSION, .size = 1},
        {{{RECORD_WINDOW, sizeof *state.windows}, .comm = 1},
         {{RECORD_WINDOW, sizeof *state.windows}, .comm = 2}},
    };
    memcpy(state.process.magic, FORMAT_MAGIC, sizeof state.process.magic);
    g_autoptr(Summary) summary = summary_from_state(&state, sizeof state, NULL);
    ck_assert(summary->process->flags & PROCESS_EVENTS_LOST);
    ck_assert_ptr_eq(summary_get(summary, RECORD_WINDOW, 0),
                     summary->records[RECORD_WINDOW]->pdata[0]);
}
END_TEST

START_TEST(no_later_record_stands_in_for_the_first)
{
    struct process_record state[] = {
        {.header = {RECORD_PROCESS, sizeof *state}, .version = FORMAT_VERSION, .size = 0},
        {.header = {RECORD_PROCESS, sizeof *state}, .version = FORMAT_VERSION + 1, .size = 1},
    };
    memcpy(state->magic, FORMAT_MAGIC, sizeof state->magic);
    ck_assert_ptr_null(summary_from_state(state, sizeof state, NULL));
}
END_TEST

START_TEST(a_later_version_is_named)
{
    g_autoptr(GByteArray) bytes = sealed_summary(FORMAT_VERSION + 1);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(summary_from_sealed(bytes->data, bytes->len, &(size_t){0}, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "format version"));
}
END_TEST

SUITE(formats, 4, events_come_back_as_written, a_million_threads_each_find_their_chunk,
      a_damaged_summary_is_refused, an_id_that_comes_twice_is_damage,
      no_later_record_stands_in_for_the_first, a_later_version_is_named)
