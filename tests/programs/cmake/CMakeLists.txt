# Targets of every language and kind, of which only some are instrumented.
cmake_minimum_required(VERSION 3.14)
project(kinds C CXX Fortran)

# One of the ways in which a project names a launcher.
set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "${RULE}")
set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "${RULE}")

find_package(Waitline 0.1 REQUIRED)
add_subdirectory(parts)

add_executable(plain main.c parts/part.c)
target_link_libraries(plain PRIVATE Waitline::waitline)

add_executable(in_c main.c)
target_link_libraries(in_c PRIVATE archive)
waitline_instrument(in_c FILTER "my rules.filter")

configure_file(main.c main.cpp COPYONLY)
add_executable(in_cxx ${CMAKE_CURRENT_BINARY_DIR}/main.cpp)
target_link_libraries(in_cxx PRIVATE shared)
waitline_instrument(in_cxx HOOKS none OPTIONS --verbose)

add_executable(in_fortran main.f90 ${Waitline_FORTRAN_SOURCE})
waitline_instrument(in_fortran)

install(TARGETS in_cxx shared DESTINATION .)
set_property(TARGET in_cxx PROPERTY INSTALL_RPATH $ORIGIN)
