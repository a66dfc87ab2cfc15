program in_fortran
  use waitline
  implicit none
  call waitline_begin("phase")
  call work()
  call waitline_end("phase")
contains
  subroutine work()
    print *, "done"
  end subroutine work
end program in_fortran
