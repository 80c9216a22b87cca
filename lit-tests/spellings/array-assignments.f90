! Time loops in array syntax: through a temporary, and through the run-time library's assignment.
! REQUIRES: flang, llvm22
! RUN: %compare %s --options='verify;l2-cache=65536' --cases=itself,alike,from-zero,shifted,unallocated,larger,bounds | FileCheck %s
! CHECK-COUNT-4: optimized: tiled across time steps
! CHECK: itself: new code
! CHECK: alike: new code
! CHECK: from-zero: new code
! CHECK: shifted: fallback
! CHECK: unallocated: fallback
! CHECK: larger: fallback
! CHECK: bounds: new code

! The copy that stands in for the call is taken out again.
! RUN: flang -O2 -fpass-plugin=%plugin -S -emit-llvm -o - %s | FileCheck %s --check-prefix=IR
! IR-NOT: call void @llvm.memmove

module kernels
contains
  subroutine itself(u, n, steps)
    real(8) :: u(n, n)
    integer :: steps
    do it = 1, steps
      u(2:n-1, 2:n-1) = 0.25d0 * (u(1:n-2, 2:n-1) + u(3:n, 2:n-1) + u(2:n-1, 1:n-2) + u(2:n-1, 3:n))
    end do
  end
  subroutine assigned(u, v, first, last, steps)
    real(8), allocatable :: u(:, :), v(:, :)
    integer :: first, steps
    do it = 1, steps
      do j = first, last
        do i = first, last
          v(i, j) = 0.25d0 * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1))
        end do
      end do
      u = v
    end do
  end
  subroutine assigned_first(u, v, n, steps)
    real(8), allocatable :: u(:, :), v(:, :)
    integer :: steps
    do it = 1, steps
      u = v
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j) = 0.25d0 * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1))
        end do
      end do
    end do
  end
  subroutine by_loops(u, v, n, steps)
    real(8), allocatable :: u(:, :), v(:, :)
    integer :: steps
    do it = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j) = 0.25d0 * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1))
        end do
      end do
      do j = 2, n - 1
        do i = 2, n - 1
          u(i, j) = v(i, j)
        end do
      end do
    end do
  end
end

use kernels
real(8), allocatable :: u(:, :), v(:, :)
character(11) :: which
call get_command_argument(1, which)
n = 399 + command_argument_count()
select case (which)
case ('from-zero')
  allocate (u(0:n, 0:n + 3), v(0:n, 0:n + 3))
case ('shifted', 'bounds')
  allocate (u(0:n, 0:n), v(n + 1, -1:n - 1))
case ('larger')
  allocate (u(n, n), v(n, n + 1))
case default
  allocate (u(n, n), v(n, n))
end select
call random_init(.true., .true.)
call random_number(u)
call random_number(v)
select case (which)
case ('itself')
  !dir$ noinline
  call itself(u, n, 70)
case ('unallocated')
  deallocate (u)
  !dir$ noinline
  call assigned_first(u, v, n, 70)
case ('bounds')
  !dir$ noinline
  call by_loops(u, v, n, 70)
case default
  !dir$ noinline
  call assigned(u, v, 2, n - 1, 70)
end select
print *, lbound(u), ubound(u), u(7, 3), sum(u), sum(v)
end
