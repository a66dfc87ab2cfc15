! Many small READ and WRITE statements, and some that must not count.
module points
  implicit none
  type :: point
    integer :: x
  contains
    procedure :: put
    generic :: write(formatted) => put
  end type
contains
  subroutine put(self, unit, kind, sizes, status, message)
    class(point), intent(in) :: self
    integer, intent(in) :: unit, sizes(:)
    character(*), intent(in) :: kind
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, '(i4)', iostat=status) self%x
  end subroutine
end module

program statements
  use points
  implicit none
  integer :: count, unit, back, status
  character(8) :: text
  open (10, file='small.bin', access='stream')
  do count = 1, 500000
    write (10) dble(count)
  end do
  close (10)
  open (10, file='nested.txt')
  open (newunit=unit, file='small.txt')
  do count = 1, 1000
    write (text, '(i8)') count
    write (unit, '(a)') text
    write (10, '(dt)') point(count)
  end do
  rewind (unit)
  do count = 1, 1000
    read (unit, *) back
    if (back /= count) error stop
  end do
  read (unit, *, iostat=status) back
  print '(l1)', status < 0
end program
