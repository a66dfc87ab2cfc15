#include "compiler-wrapper/trial.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/support/whole_files.h"

/* The loops make optimisation show in the code, and C++ shows in the function's symbol. */
static const char c_function[] = "void trial(double *values, int count);\n"
                                 "void trial(double *values, int count)\n"
                                 "{\n"
                                 "    int index;\n"
                                 "    for (index = 0; index < count; index++)\n"
                                 "        values[index] += values[index];\n"
                                 "}\n";

/* It is valid in fixed and in free form. */
static const char fortran_function[] = "      subroutine trial(values, length)\n"
                                       "      integer length, place\n"
                                       "      real values(length)\n"
                                       "      do place = 1, length\n"
                                       "        values(place) = values(place) + values(place)\n"
                                       "      end do\n"
                                       "      end\n";

static const char c_program[] = "#ifdef WITH_LIBM\n"
                                "#include <math.h>\n"
                                "double (*volatile root)(double) = cbrt;\n"
                                "#endif\n"
                                "int main(void)\n"
                                "{\n"
                                "    return 0;\n"
                                "}\n";
static const char fortran_program[] = "      program trial\n      print *, 1\n      end\n";

char *trial_make_folder(void)
{
    const char *const places[] = {g_get_tmp_dir(), "/tmp", "."};
    for (size_t index = 0; index < G_N_ELEMENTS(places); index++) {
        g_autofree char *folder = g_build_filename(places[index], "waitline-XXXXXX", NULL);
        if (temporary_create(folder, 0700))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

bool trial_init(struct trial *trial, const struct command *command, enum language language,
                bool is_program)
{
    *trial = (struct trial){command, trial_make_folder()};
    if (!trial->folder)
        return false;
    /* Under this name a second wrapper behind the driver stays out of it. */
    const char *name = language == LANGUAGE_FORTRAN ? "conftest.f90"
                       : language == LANGUAGE_CXX   ? "conftest.cpp"
                                                    : "conftest.c";
    const char *text = language == LANGUAGE_FORTRAN
                           ? (is_program ? fortran_program : fortran_function)
                           : (is_program ? c_program : c_function);
    trial->source = g_build_filename(trial->folder, name, NULL);
    return file_replace(trial->source, text, strlen(text), NULL);
}

void trial_deinit(struct trial *trial)
{
    if (trial->folder)
        temporary_remove(trial->folder);
    g_free(trial->folder);
    g_free(trial->source);
    g_clear_pointer(&trial->product, g_bytes_unref);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; text && *text; text++)
        count += *text == '\n';
    return count;
}

/* It runs in the user's directory, to which the driver's words and variables may be relative. */
static bool run_once(struct trial *trial, const GPtrArray *flags)
{
    enum { STATUS_OF_SIGNALS = 128 };
    g_autofree char *path = g_build_filename(trial->folder, "conftest.o", NULL);
    g_autoptr(GPtrArray) words = command_compiler(trial->command);
    add_all_words(words, flags);
    add_words(words, trial->source, "-o", path, NULL);
    g_ptr_array_add(words, NULL);
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    bool has_run = g_spawn_sync(NULL, (char **)words->pdata, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                                &output, &errors, &status, NULL);
    /* A driver that is a script passes a signal on as a status. */
    trial->is_disturbed |= !has_run || !WIFEXITED(status) ||
                           (WEXITSTATUS(status) > STATUS_OF_SIGNALS &&
                            WEXITSTATUS(status) <= STATUS_OF_SIGNALS + SIGSYS);
    trial->said_lines = count_lines(output) + count_lines(errors);
    g_clear_pointer(&trial->product, g_bytes_unref);
    char *bytes;
    size_t size;
    if (has_run && status == 0 && g_file_get_contents(path, &bytes, &size, NULL))
        trial->product = g_bytes_new_take(bytes, size);
    unlink(path);
    return trial->product != NULL;
}

/* A compiler whose back end is killed, as for lack of memory, fails as if it had refused a flag. */
bool trial_run(struct trial *trial, const GPtrArray *flags)
{
    bool has_succeeded = run_once(trial, flags);
    return has_succeeded || run_once(trial, flags);
}
