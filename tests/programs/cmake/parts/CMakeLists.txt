add_library(archive STATIC part.c)
waitline_instrument(archive)

add_library(shared SHARED part.c)
add_library(kinds::shared ALIAS shared)
waitline_instrument(kinds::shared)
