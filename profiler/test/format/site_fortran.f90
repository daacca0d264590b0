! Each call is followed by the name that the report has to give it.
module halo
    implicit none
    integer, volatile :: calls
    interface
        subroutine barrier() bind(c)
        end subroutine
    end interface
contains
    subroutine exchange()
        call barrier() ! site: exchange
        calls = 1
    end subroutine
end module

program heat
    use halo
    implicit none
    call exchange()
    call barrier() ! site: heat
    call step()
contains
    subroutine step()
        call barrier() ! site: step
        calls = 2
    end subroutine
end program
