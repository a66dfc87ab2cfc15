! The twin of stencil.c: heat spreads through a plate that is cut into strips, and a reaction gives
! one rank more work than the rest.
!
! Usage: stencil_f [STEPS]
module plate
  use mpi_f08
  implicit none
  integer, parameter :: dp = kind(1d0)
  integer, parameter :: columns = 256, rows = 256, reaction_rounds = 3, steps_per_check = 50
  integer :: rank, ranks

contains

  subroutine exchange_halos(heat)
    real(dp), intent(inout) :: heat(columns, 0:rows + 1)
    integer :: above, below
    above = merge(rank - 1, MPI_PROC_NULL, rank > 0)
    below = merge(rank + 1, MPI_PROC_NULL, rank + 1 < ranks)
    call MPI_Sendrecv(heat(:, 1), columns, MPI_DOUBLE_PRECISION, above, 0, heat(:, rows + 1), &
                      columns, MPI_DOUBLE_PRECISION, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Sendrecv(heat(:, rows), columns, MPI_DOUBLE_PRECISION, below, 1, heat(:, 0), &
                      columns, MPI_DOUBLE_PRECISION, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine exchange_halos

  subroutine diffuse(heat, next)
    real(dp), intent(in) :: heat(columns, 0:rows + 1)
    real(dp), intent(inout) :: next(columns, 0:rows + 1)
    next(2:columns - 1, 1:rows) = (heat(2:columns - 1, 0:rows - 1) + heat(2:columns - 1, 2:rows + 1) &
                                   + heat(1:columns - 2, 1:rows) + heat(3:columns, 1:rows)) / 4
  end subroutine diffuse

  subroutine react(heat)
    real(dp), intent(inout) :: heat(columns, 0:rows + 1)
    integer :: round
    do round = 1, merge(reaction_rounds, 1, rank == ranks / 2)
      heat(2:columns - 1, 1:rows) = heat(2:columns - 1, 1:rows) &
                                    + 1e-3_dp * exp(-heat(2:columns - 1, 1:rows))
    end do
  end subroutine react

  function total_heat(heat) result(total)
    real(dp), intent(in) :: heat(columns, 0:rows + 1)
    real(dp) :: total
    total = sum(heat(:, 1:rows))
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  end function total_heat

end module plate

program stencil
  use plate
  implicit none
  real(dp), save :: strips(columns, 0:rows + 1, 0:1) = 0
  real(dp) :: total = 0
  character(len=32) :: argument
  integer :: step, steps = 600

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) steps
  end if
  do step = 1, steps
    call exchange_halos(strips(:, :, mod(step, 2)))
    call diffuse(strips(:, :, mod(step, 2)), strips(:, :, 1 - mod(step, 2)))
    call react(strips(:, :, 1 - mod(step, 2)))
    if (mod(step, steps_per_check) == 0 .or. step == steps) then
      total = total_heat(strips(:, :, 1 - mod(step, 2)))
    end if
  end do
  if (rank == 0) print '(a, i0, a, f0.3)', 'Total heat after ', steps, ' steps: ', total
  call MPI_Finalize()
end program stencil
