/* The names in a directory, without "." and "..". opendir would call malloc. */
#pragma once

struct listing {
    int descriptor;
    long next;
    long size;
    _Alignas(8) char entries[4096];
};

/* Returns 0 or a negative error number. After a failure the listing is empty. */
long listing_init(struct listing *listing, const char *directory);
void listing_deinit(struct listing *listing);

/* NULL after the last. */
const char *listing_next(struct listing *listing);
