# What find_package(Waitline) gives: see share/doc/waitline/building.md.

if(CMAKE_VERSION VERSION_LESS 3.14)
  set(Waitline_FOUND FALSE)
  set(Waitline_NOT_FOUND_MESSAGE "Waitline needs CMake 3.14 or later.")
  return()
endif()

# CMake may have come here through a link, such as /lib to /usr/lib.
get_filename_component(_waitline_prefix "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(_waitline_prefix "${_waitline_prefix}/../../../.." ABSOLUTE)

set(Waitline_EXECUTABLE "${_waitline_prefix}/bin/waitline")
set(Waitline_INCLUDE_DIR "${_waitline_prefix}/include/waitline")
set(Waitline_FORTRAN_SOURCE "${Waitline_INCLUDE_DIR}/waitline.F90")
set(Waitline_FILTER_DIR "${_waitline_prefix}/share/waitline/filters")
unset(_waitline_prefix)

if(NOT TARGET Waitline::waitline)
  add_library(Waitline::waitline INTERFACE IMPORTED)
  set_property(TARGET Waitline::waitline
               PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${Waitline_INCLUDE_DIR}")
endif()

# A function can be called from any directory, but the variables are seen only below this one.
set_property(GLOBAL PROPERTY _Waitline_EXECUTABLE "${Waitline_EXECUTABLE}")
set_property(GLOBAL PROPERTY _Waitline_INCLUDE_DIR "${Waitline_INCLUDE_DIR}")

include("${CMAKE_CURRENT_LIST_DIR}/WaitlineInstrument.cmake")
