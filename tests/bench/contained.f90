! A Fortran kernel with small contained procedures, which gfortran inlines and vectorises.
program contained
  implicit none
  integer, parameter :: cells = 20000
  real(8) :: density(0:cells + 1), change(cells)
  integer :: step, steps, place
  character(16) :: word

  steps = 40000
  call get_command_argument(1, word)
  if (word /= '') read (word, *) steps
  density = [(1 + mod(place, 7) / 10d0, place=0, cells + 1)]
  do step = 1, steps
    call advance(density, change)
  end do
  print *, density(cells / 2)

contains

  pure real(8) function flux(value)
    real(8), intent(in) :: value
    flux = 0.5d0 * value * value
  end function

  pure real(8) function upwind(left, right)
    real(8), intent(in) :: left, right
    upwind = 0.5d0 * (flux(left) + flux(right)) - (right - left)
  end function

  subroutine advance(values, changes)
    real(8), intent(inout) :: values(0:cells + 1)
    real(8), intent(out) :: changes(cells)
    integer :: cell
    do cell = 1, cells
      changes(cell) = upwind(values(cell), values(cell + 1)) - upwind(values(cell - 1), values(cell))
    end do
    values(1:cells) = values(1:cells) - 0.1d0 * changes
  end subroutine
end program
