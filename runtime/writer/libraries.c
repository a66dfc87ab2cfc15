#include "runtime/writer/libraries.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/support/loops.h"

static bool has_any_prefix(const char *path, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(path, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool has_entry(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* PREFIX, for PREFIX/bin/NAME and PREFIX/lib/NAME. */
static char *prefix_of(const char *path)
{
    return g_canonicalize_filename("../..", path);
}

static bool is_python_package(const char *path)
{
    return strstr(path, "-packages/") || strstr(path, "/lib-dynload/");
}

bool library_is_the_systems(const char *path)
{
    static const char *const folders[] = {"/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/", NULL};
    return has_any_prefix(path, folders);
}

static bool is_installed(const char *path)
{
    static const char *const folders[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/opt/", NULL};
    if (has_any_prefix(path, folders) || is_python_package(path))
        return true;
    g_autofree char *prefix = prefix_of(path);
    struct stat status;
    return has_entry(prefix, "conda-meta") || has_entry(prefix, ".spack") ||
           has_entry(prefix, "easybuild") ||
           (stat(path, &status) == 0 && status.st_uid != getuid());
}

/* Not if that folder is one that all software shares. */
static bool is_installed_with(const char *path, const char *executable)
{
    static const char *const shared[] = {"/", "/usr", "/usr/local", "/opt", NULL};
    g_autofree char *prefix = prefix_of(executable);
    return g_str_has_prefix(path, prefix) && path[strlen(prefix)] == '/' &&
           !g_strv_contains(shared, prefix) && !has_entry(prefix, "conda-meta");
}

bool library_has_module(const char *path, const char *executable, bool calls_mpi)
{
    if (*executable != '/' || g_str_equal(path, executable))
        return false;
    return *path != '/' || (is_python_package(path) && !is_python_package(executable)) ||
           (is_installed(path) &&
            !(is_installed(executable) && (calls_mpi || is_installed_with(path, executable))));
}

bool library_has_source(const char *file)
{
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/usr/local/include/",
                                          NULL};
    return has_any_prefix(file, folders) || strstr(file, "/include/c++/");
}

const char *library_entry_name(const char *name)
{
    static const struct {
        const char *pattern;
        const char *statement;
    } statements[] = {{"_gfortran_st_write*", "WRITE"},
                      {"_gfortran_transfer_*_write", "WRITE"},
                      {"_gfortran_st_read*", "READ"},
                      {"_gfortran_transfer_*", "READ"}};
    for (size_t index = 0; index < G_N_ELEMENTS(statements); index++)
        if (g_pattern_match_simple(statements[index].pattern, name))
            return statements[index].statement;
    return name;
}
