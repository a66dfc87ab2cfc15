# The same programs with CMake. If `waitline` is not in the PATH, give -DCMAKE_PREFIX_PATH=PREFIX.
#   cmake -S . -B out && cmake --build out
cmake_minimum_required(VERSION 3.14)
project(stencil C Fortran)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

find_package(MPI REQUIRED)
find_package(Waitline REQUIRED)

add_executable(stencil stencil.c)
target_link_libraries(stencil PRIVATE MPI::MPI_C m)
waitline_instrument(stencil)

add_executable(stencil_f stencil.f90)
target_link_libraries(stencil_f PRIVATE MPI::MPI_Fortran)
waitline_instrument(stencil_f)
