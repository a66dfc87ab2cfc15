/*
 * Fuzzes the reader of an anchor's checksums. Once sealed, it must pass, and fail after any flip.
 */
#include "runtime/writer/checksums.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint64_t hash;
    anchor_check((const char *)bytes, size, &hash);
    uint64_t choice = 1;
    for (size_t index = 0; index < size; index++)
        choice = choice * 31 + bytes[index];
    g_autofree char *anchor = g_memdup2(bytes, size);
    if (!size || !anchor_seal(anchor, size, choice))
        return 0;
    g_assert_true(anchor_check(anchor, size, &hash) && hash == choice);
    anchor[choice / 8 % size] ^= 1 << choice % 8;
    g_assert_false(anchor_check(anchor, size, &hash));
    return 0;
}
