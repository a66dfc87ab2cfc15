! The same calls through each of MPI's Fortran bindings, which a macro chooses.
module solver
#if defined(USE_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  use waitline
  implicit none
#ifdef USE_MPIF
  include 'mpif.h'
#endif
contains
  subroutine reduce(total)
    integer, intent(inout) :: total(2)
    integer :: error, rank, gathered(4)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call waitline_begin('exchange  ')
    call MPI_Allreduce(MPI_IN_PLACE, total, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call waitline_end('exchange')
    call MPI_Allgatherv(total, 2, MPI_INTEGER, gathered, [2, 2], [0, 2], MPI_INTEGER, &
                        MPI_COMM_WORLD, error)
    call MPI_Sendrecv_replace(total, 2, MPI_INTEGER, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, &
                              MPI_STATUS_IGNORE, error)
  end subroutine reduce
end module solver

program bindings
  use solver
  implicit none
  integer :: error, total(2) = [1, 20]
  call MPI_Init(error)
  call reduce(total)
  print '(2i3)', total
  if (command_argument_count() > 0) stop 5
  call MPI_Finalize(error)
end program bindings
