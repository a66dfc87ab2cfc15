#include "runtime/writer/whole_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/writer/shortage.h"

int file_open(const char *path, GError **error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail_system(error, "read", path);
    else if (!S_ISREG(status.st_mode))
        fail(error, "cannot read %s: it is not a regular file", path);
    else
        return file;
    if (file >= 0)
        close(file);
    return -1;
}

GBytes *file_map(const char *path, GError **error)
{
    int file = file_open(path, error);
    if (file < 0)
        return NULL;
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(file, false, NULL);
    if (!mapping)
        fail_system(error, "map", path);
    close(file);
    return mapping ? g_mapped_file_get_bytes(mapping) : NULL;
}

bool file_replace(const char *path, const void *bytes, size_t size, GError **error)
{
    return g_file_set_contents_full(
               path, bytes, (gssize)size,
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, NULL) ||
           fail_system(error, "write", path);
}

static void remove_below(int parent, const char *name)
{
    if (g_str_equal(name, ".") || g_str_equal(name, "..") || unlinkat(parent, name, 0) == 0)
        return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    struct dirent64 entries[8];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;)
        for (ssize_t offset = 0; offset < size;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + offset);
            remove_below(folder, entry->d_name);
            offset += entry->d_reclen;
        }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void remove_tree(const char *path)
{
    remove_below(AT_FDCWD, path);
}

bool temporary_create(char *pattern, int mode)
{
    if (!g_mkdtemp_full(pattern, mode))
        return false;
    shortage_note_temporary(pattern);
    return true;
}

void temporary_remove(const char *folder)
{
    remove_tree(folder);
    shortage_forget_temporary(folder);
}
