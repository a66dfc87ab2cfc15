/* Names, files and lines of a module's code, from its ELF symbols and its DWARF. */
#pragma once

#include <elfutils/libdw.h>
#include <libelf.h>

#include "runtime/format/records.h"
#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

struct symbol {
    uint64_t offset;
    uint64_t size;
    const char *name;
    int binding;
    uint64_t definition; /* its own offset, or for a PLT entry that of the function behind it */
};

/* The strings live as long as the symbols. What is not known is "" or 0. */
struct function_name {
    const char *name; /* demangled; "module+0x123" if the code has no symbol */
    const char *linkage;
    const char *file;
    uint32_t line;
};

struct source_frame {
    struct function_name function;
    const char *file;
    uint32_t line;
};

typedef struct symbols Symbols;

/* Always succeeds. A file that is missing, or rebuilt since `module` was recorded, has no names. */
struct symbols *symbols_open(const char *path, const struct module_record *module);

/* Functions then have no file, no line and nothing inlined into them. */
void symbols_ignore_dwarf(struct symbols *symbols);
void symbols_close(struct symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_close)

/* Of struct symbol: the functions and their PLT entries, by offset, one for each address. */
const GArray *symbols_all(const struct symbols *symbols);

/* The function that holds the offset. */
struct function_name symbols_function(struct symbols *symbols, uint64_t offset);

/* Fills `frames` with that function and then those inlined at the offset, each with its line. */
void symbols_frames(struct symbols *symbols, uint64_t offset, GArray *frames);

/* The entry of the function that holds the offset; NULL unless that is Fortran's. */
Dwarf_Die *symbols_fortran_procedure(struct symbols *symbols, uint64_t offset);

/* Whether the offset lies in a stub that leads to another module. */
bool symbols_is_import(const struct symbols *symbols, uint64_t offset);

/* Whether it lies in the body that the compiler made of an OpenMP construct. */
bool symbols_is_outlined(const struct symbols *symbols, uint64_t offset);

/* What the call whose last byte is at the offset names in another module. */
struct function_name symbols_callee(struct symbols *symbols, uint64_t offset);

bool symbols_calls_mpi(const struct symbols *symbols);

/* Where that function starts, even if it has no symbol. */
uint64_t symbols_function_start(const struct symbols *symbols, uint64_t offset);

/* The file's bytes from a code offset to the end of their segment; NULL if it has none there. */
const uint8_t *symbols_bytes(const struct symbols *symbols, uint64_t offset, size_t *size);

/* NULL if the file could not be read. */
Elf *symbols_elf(const struct symbols *symbols);
