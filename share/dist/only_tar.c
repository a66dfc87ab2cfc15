/*
 * Stands in for the file of libarchive that names all its formats, and so needs their libraries.
 * The writer of tar takes one message from there, for kinds of file that Waitline never writes.
 */
struct archive;
struct archive_entry;

void __archive_write_entry_filetype_unsupported(struct archive *archive,
                                                struct archive_entry *entry, const char *format)
{
}
