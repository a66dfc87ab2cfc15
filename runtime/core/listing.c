#include "runtime/core/listing.h"

#include <dirent.h>
#include <string.h>

#include "runtime/system/sys.h"

long listing_init(struct listing *listing, const char *directory)
{
    *listing = (struct listing){.descriptor = sys_open(directory, O_RDONLY | O_DIRECTORY)};
    return listing->descriptor < 0 ? listing->descriptor : 0;
}

void listing_deinit(struct listing *listing)
{
    sys_close(listing->descriptor);
}

const char *listing_next(struct listing *listing)
{
    for (;;) {
        if (listing->next >= listing->size) {
            listing->next = 0;
            listing->size =
                SYS(getdents64, listing->descriptor, listing->entries, sizeof listing->entries);
            if (listing->size <= 0)
                return NULL;
        }
        const struct dirent64 *entry = (const void *)(listing->entries + listing->next);
        listing->next += entry->d_reclen;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
}
