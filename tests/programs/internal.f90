! An internal procedure reaches its host's variables through a register that the hooks must keep.
program internal
  implicit none
  call host(command_argument_count() + 1000)
end program internal

subroutine host(count)
  implicit none
  integer, intent(in) :: count
  integer :: index, unit
  real(kind(1d0)) :: total
  total = 0
  do index = 1, count
    call add(index)
    call add(-index / 2)
  end do
  print '(f0.1)', total
  open (newunit=unit, file='formatted.txt')
  write (unit, '(i9)') (index, index=1, count)
  close (unit)
  open (newunit=unit, file='unclosed.bin', form='unformatted', access='stream')
  write (unit) (total, index=1, count)
contains
  subroutine add(value)
    integer, intent(in) :: value
    total = total + value * count
  end subroutine add
end subroutine host
