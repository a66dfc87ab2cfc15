! Statements that compute in their lists, or name a unit that is closed.
program odd_statements
  implicit none
  character(8) :: scenario, text
  integer :: step, index, unit, status
  real(8) :: field(200000)
  call get_command_argument(1, scenario)
  open (newunit=unit, file='log.txt')
  if (scenario == 'closed') then
    close (unit)
    write (text, '(i8)') unit
    write (unit, *, iostat=status) text
    print '(a)', 'alive'
  else
    call random_number(field)
    do step = 1, 100
      write (unit, *) sum(sin(field * step)), 'and', sum(cos(field * step))
    end do
    write (unit, *) (index, sum(sin(field * index)), index = 1, 100)
  end if
end program
