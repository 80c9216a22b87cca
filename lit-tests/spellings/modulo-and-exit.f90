! Fortran's `modulo` at the edges of a grid, an EXIT from a loop that has a limit, and a sum that starts in a section.
! REQUIRES: flang, llvm22
! RUN: %compare %s --options='verify;vector-bits=256' --cases=near,far,escape,forces | FileCheck %s
! CHECK-COUNT-3: remark: optimized:
! CHECK: near: new code
! CHECK: far: fallback
! CHECK: escape: new code
! CHECK: forces: new code

module kernels
contains
  subroutine periodic(u, v, n, shift)
    integer :: shift
    real :: u(0:n - 1, n), v(0:n - 1, n)
    do j = 1, n
      do i = 0, n - 1
        v(i, j) = u(modulo(i - shift, n), j) + 2 * u(mod(i + 1, n), j)
      end do
    end do
  end
  subroutine escape(u, v, n)
    real :: u(n), v(n)
    do i = 1, n
      z = 0
      do it = 1, 50
        z = z * z + u(i)
        if (z > 2) exit
      end do
      v(i) = it + z
    end do
  end
  subroutine forces(x, f, n)
    real :: x(3, n), f(3, n), d(3)
    do i = 1, n
      f(:, i) = 0
      do j = 1, n
        if (j == i) cycle
        d = x(:, j) - x(:, i)
        f(:, i) = f(:, i) + d / (sum(d * d) + 1)
      end do
    end do
  end
end

use kernels
real, allocatable :: u(:, :), v(:, :)
character(9) :: which
call get_command_argument(1, which)
n = 200 + len_trim(which)
allocate (u(n, n), v(n, n))
call random_init(.true., .true.)
call random_number(u)
v = 0
select case (which)
case ('near', 'far')
  !dir$ noinline
  call periodic(u, v, n, merge(3, 2 * n, which == 'near'))
case ('escape')
  !dir$ noinline
  call escape(u, v, n * n)
case default
  !dir$ noinline
  call forces(u, v, n)
end select
print *, iparity(transfer(v, [0])), sum(v)
end
