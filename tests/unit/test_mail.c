#include "analyzer/engine/inbox.h"
#include "analyzer/model/steps.h"
#include "runtime/support/lookup.h"
#include "tests/unit/units.h"

enum { RANKS = 5, SENDERS = 3, LETTERS_PER_SENDER = 4000 };

struct test_letter {
    struct letter letter;
    uint64_t words[];
};

struct poster {
    struct mail *mail;
    int seed;
    uint64_t checksums[RANKS];
};

static void post_letters(uint32_t sender, void *data)
{
    struct poster *poster = data;
    g_autoptr(GRand) dice = g_rand_new_with_seed(poster->seed * SENDERS + sender);
    for (int count = 0; count < LETTERS_PER_SENDER; count++) {
        size_t words = count % 1000 == 0 ? 2000 : g_rand_int_range(dice, 1, 9);
        int64_t orders[] = {count, -count, g_rand_int_range(dice, -50, 50)};
        struct letter header = {g_rand_int_range(dice, 0, RANKS), 0, 0,
                                g_rand_int_range(dice, 0, 1 + poster->seed * 40), orders[sender]};
        struct test_letter *letter =
            mail_post(poster->mail, sizeof *letter + words * sizeof(uint64_t), header);
        uint64_t mark = mix_key(header.group, header.order);
        for (size_t index = 0; index < words; index++)
            letter->words[index] = mark;
        __atomic_add_fetch(&poster->checksums[header.rank], mark * words, __ATOMIC_RELAXED);
    }
}

START_TEST(every_letter_arrives_once_and_in_order)
{
    workers_set_count(SENDERS);
    store_init(_i % 2 ? 64 << 10 : 64 << 20);
    struct poster poster = {mail_create(RANKS), _i};
    workers_run("", 0, SENDERS, post_letters, &poster);
    mail_deliver(poster.mail);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct inbox inbox;
        struct letter last = {.order = INT64_MIN};
        uint64_t checksum = 0;
        bool is_sorted = true;
        for (inbox_init(&inbox, poster.mail, rank, READ_LAST_TIME); inbox.letter;
             inbox_advance(&inbox)) {
            is_sorted &= inbox.letter->rank == rank && !letter_precedes(inbox.letter, &last);
            last = *inbox.letter;
            for (size_t index = 0; index < (last.size - sizeof last) / sizeof(uint64_t); index++)
                checksum += ((const struct test_letter *)inbox.letter)->words[index];
        }
        inbox_deinit(&inbox);
        ck_assert(is_sorted);
        ck_assert_uint_eq(checksum, poster.checksums[rank]);
    }
    ck_assert(store_check(NULL));
    mail_destroy(poster.mail);
    store_deinit();
}
END_TEST

START_TEST(steps_come_back_as_written)
{
    enum { STEPS = 3000, LOCATION = 7 };
    workers_set_count(1);
    store_init(64 << 10);
    g_autoptr(GRand) dice = g_rand_new_with_seed(_i);
    struct step_writer writer = {mail_create(1), {.group = LOCATION}};
    for (int step = 0; step < STEPS; step++)
        steps_write(&writer, step, 1ull << g_rand_int_range(dice, 0, 40));
    steps_flush(&writer);
    mail_deliver(writer.mail);
    struct inbox inbox;
    inbox_init(&inbox, writer.mail, 0, READ_LAST_TIME);
    struct step_reader reader = {&inbox, LOCATION};
    g_rand_set_seed(dice, _i);
    for (uint32_t step = 0; step < STEPS; step++)
        ck_assert(steps_next(&reader) && reader.node == step &&
                  reader.end - reader.start == 1ll << g_rand_int_range(dice, 0, 40));
    ck_assert(!steps_next(&reader));
    inbox_deinit(&inbox);
    mail_destroy(writer.mail);
    store_deinit();
}
END_TEST

SUITE(mail, 6, every_letter_arrives_once_and_in_order, steps_come_back_as_written)
