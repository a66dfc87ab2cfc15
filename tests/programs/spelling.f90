! Procedures whose symbols have lost their case, and two that share a name.
module Ocean
contains
  subroutine Init()
  end subroutine
  ! subroutine RELAXFIELD is not this one
  subroutine RelaxField()
    call sleep(0)
  end subroutine relaxfield
end module

module SeaIce
contains
  subroutine INIT()
  end subroutine
end module

subroutine HaloSwap()
end subroutine

program HeatFlow
  use Ocean, only: start_ocean => Init, RelaxField
  use SeaIce
  call start_ocean()
  call init()
  call relaxfield()
  call haloswap()
end program
