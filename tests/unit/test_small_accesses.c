/* Which I/O counts as very many tiny accesses, and the words for it. */
#include "analyzer/explain/small_accesses.h"
#include "tests/unit/units.h"

/* The first ranks of 4 each use the file so. The words are NULL for I/O that does not count. */
static void assert_told(const char *region, uint32_t ranks, struct file_use file, const char *words)
{
    store_init(1 << 20);
    struct run *run = run_create();
    run_set_rank_count(run, 4);
    for (file.rank = 0; file.rank < ranks; file.rank++) {
        file.path = g_strdup("/data/out.txt");
        g_array_append_val(run->files, file);
    }
    struct region io = {.type = TYPE_IO, .name = (char *)region};
    g_autoptr(SmallAccesses) accesses = small_accesses_find(run, &io, NULL);
    g_autofree char *headline = accesses ? small_accesses_text(accesses) : NULL;
    ck_assert_pstr_eq(headline, words);
    ck_assert(!accesses || strstr(small_accesses_advice(accesses), "whole arrays"));
    run_destroy(run);
    store_deinit();
}

static const struct file_use TINY = {
    .calls[IO_WRITE] = 9766,
    .bytes[IO_WRITE] = 40000000,
    .seconds[IO_WRITE] = 0.05,
    .buffered_calls[IO_WRITE] = 5000000,
    .buffered_seconds[IO_WRITE] = 0.1,
    .is_estimated = true,
};

START_TEST(buffered_calls_are_counted_and_not_the_kernel_s)
{
    assert_told("write out.txt", 1, TINY,
                "Rank 0 makes 5 million writes of 8 bytes to out.txt, which take an estimated 150 "
                "ms.");
}
END_TEST

START_TEST(calls_of_the_kernel_can_be_tiny_too)
{
    struct file_use file = {.calls = {620000}, .bytes = {700000}, .seconds = {2}};
    assert_told("read out.txt", 2, file,
                "Ranks 0 and 1 make 1.2 million reads of about 1 byte from out.txt, which take "
                "2.00 s on the slowest.");
}
END_TEST

START_TEST(other_i_o_is_not_described)
{
    assert_told("read out.txt", 1, TINY, NULL);
    assert_told("write other.txt", 1, TINY, NULL);
    assert_told("open/close/sync out.txt", 1, TINY, NULL);
    struct file_use large = TINY;
    large.bytes[IO_WRITE] *= 100;
    assert_told("write out.txt", 1, large, NULL);
    struct file_use slow_disk = TINY;
    slow_disk.seconds[IO_WRITE] = 30;
    assert_told("write out.txt", 1, slow_disk, NULL);
    assert_told("read out.txt", 4, (struct file_use){.calls = {3000}, .bytes = {3000}}, NULL);
}
END_TEST

SUITE(small_accesses, 1, buffered_calls_are_counted_and_not_the_kernel_s,
      calls_of_the_kernel_can_be_tiny_too, other_i_o_is_not_described)
