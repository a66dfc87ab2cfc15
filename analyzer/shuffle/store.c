#include "analyzer/shuffle/store.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/shuffle/workers.h"

enum {
    SMALLEST_BLOCK = 4 << 10,
    LARGEST_BLOCK = 2 << 20, /* one huge page */
    BLOCKS_PER_WORKER = 64,
};

/* The rest of the budget is for reading buffers, the OTF2 library and the results. */
static const double BLOCK_SHARE = 0.7;
static const double READING_SHARE = 0.04;
static const double STATE_SHARE = 0.06;

static struct {
    GMutex lock;
    uint64_t budget_bytes;
    uint64_t used_bytes;
    size_t block_bytes;
    GPtrArray *spare; /* touching new memory costs more than all that is done with it */
    int file;
    uint64_t file_bytes;
    GArray *spare_offsets; /* of blocks in the file that are free again */
    GError *error;
} store;

void store_init(uint64_t budget_bytes)
{
    store.budget_bytes = budget_bytes;
    store.used_bytes = 0;
    store.block_bytes = LARGEST_BLOCK;
    while (store.block_bytes > SMALLEST_BLOCK &&
           store.block_bytes * BLOCKS_PER_WORKER * workers_count() > budget_bytes)
        store.block_bytes /= 2;
    store.spare = g_ptr_array_new();
    store.file = -1;
    store.file_bytes = 0;
    store.spare_offsets = g_array_new(false, false, sizeof(uint64_t));
}

void store_deinit(void)
{
    FOR_EACH (void, bytes, store.spare)
        g_aligned_free(bytes);
    g_ptr_array_unref(store.spare);
    g_array_unref(store.spare_offsets);
    if (store.file >= 0)
        close(store.file);
    g_clear_error(&store.error);
}

size_t store_block_bytes(void)
{
    return store.block_bytes;
}

size_t store_reading_bytes(void)
{
    return (size_t)((double)store.budget_bytes * READING_SHARE) / workers_count();
}

size_t store_state_bytes(void)
{
    return (size_t)((double)store.budget_bytes * STATE_SHARE);
}

struct block block_create(size_t bytes)
{
    struct block block = {.capacity = (bytes + store.block_bytes - 1) & -store.block_bytes};
    g_mutex_lock(&store.lock);
    store.used_bytes += block.capacity;
    bool is_large_job = store.used_bytes > (uint64_t)16 * LARGEST_BLOCK * workers_count();
    if (block.capacity == store.block_bytes && store.spare->len)
        block.bytes = g_ptr_array_steal_index(store.spare, store.spare->len - 1);
    g_mutex_unlock(&store.lock);
    if (!block.bytes) {
        block.bytes = g_aligned_alloc(1, block.capacity, store.block_bytes);
        if (is_large_job)
            madvise(block.bytes, block.capacity, MADV_HUGEPAGE);
    }
    return block;
}

static void release_memory(struct block *block)
{
    g_mutex_lock(&store.lock);
    store.used_bytes -= block->capacity;
    if (block->capacity == store.block_bytes)
        g_ptr_array_add(store.spare, block->bytes);
    else
        g_aligned_free(block->bytes);
    g_mutex_unlock(&store.lock);
    block->bytes = NULL;
}

void block_destroy(struct block *block)
{
    if (block->bytes) {
        release_memory(block);
    } else if (block->capacity) {
        g_mutex_lock(&store.lock);
        for (size_t done = 0; done < block->capacity; done += store.block_bytes)
            g_array_append_vals(store.spare_offsets, &(uint64_t){block->offset + done}, 1);
        g_mutex_unlock(&store.lock);
    }
    block->capacity = 0;
}

static void note_failure(int cause)
{
    g_mutex_lock(&store.lock);
    if (!store.error)
        fail(&store.error, "cannot keep records in %s: %s. %s, or raise --memory", g_get_tmp_dir(),
             cause_text(cause),
             cause == EFBIG ? "Allow larger files" : "Set TMPDIR to a place with room");
    g_mutex_unlock(&store.lock);
}

static int create_file(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "waitline-XXXXXX", NULL);
    int file = g_mkstemp(path);
    if (file >= 0)
        unlink(path);
    return file;
}

static uint64_t take_offset(size_t bytes)
{
    GArray *spare = store.spare_offsets;
    if (bytes > store.block_bytes || !spare->len)
        return (store.file_bytes += bytes) - bytes;
    uint64_t offset = g_array_index(spare, uint64_t, spare->len - 1);
    g_array_set_size(spare, spare->len - 1);
    return offset;
}

/* Returns 0 or an errno. A short write does not tell its cause; the next one does. */
static int write_block(const struct block *block, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(store.file, block->bytes + done, size - done, (off_t)(block->offset + done));
        if (count <= 0)
            return count < 0 ? errno : EIO;
        done += count;
    }
    return 0;
}

void block_settle(struct block *block, size_t used_bytes)
{
    g_mutex_lock(&store.lock);
    bool must_spill = (double)store.used_bytes > BLOCK_SHARE * (double)store.budget_bytes;
    if (must_spill && store.file < 0)
        store.file = create_file();
    int cause = errno;
    block->offset = must_spill ? take_offset(block->capacity) : 0;
    g_mutex_unlock(&store.lock);
    if (!must_spill)
        return;
    if (store.file < 0 || (cause = write_block(block, used_bytes)))
        note_failure(cause);
    release_memory(block);
}

bool block_read(const struct block *block, size_t offset, void *bytes, size_t size)
{
    if (__atomic_load_n(&store.error, __ATOMIC_RELAXED))
        return false;
    ssize_t count = pread(store.file, bytes, size, (off_t)(block->offset + offset));
    if (count != (ssize_t)size)
        note_failure(count < 0 ? errno : EIO);
    return count == (ssize_t)size;
}

bool store_check(GError **error)
{
    return !store.error || fail(error, "%s", store.error->message);
}
