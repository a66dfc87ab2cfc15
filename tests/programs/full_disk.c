/* Preloaded, this makes the disk seem to fill up once a file has been given 64 kB. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int posix_fallocate(int file, off_t offset, off_t size)
{
    return offset + size > 64 << 10 ? ENOSPC : ftruncate(file, offset + size) == 0 ? 0 : errno;
}
