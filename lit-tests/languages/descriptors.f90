! A descriptor may lie anywhere in a derived type, and a promise does not lift the check of its stride.
! REQUIRES: flang
! RUN: %compare %s --cases=allocated,whole,section --options='force;ignore-integer-wrapping' | FileCheck %s
! CHECK: allocated: new code
! CHECK: whole: new code
! CHECK: section: fallback

module kernels
  type owner
    integer :: n
    real(8), allocatable :: a(:, :), b(:, :)
  end type
  type view
    integer(8) :: padding(3)
    real(8), pointer :: a(:, :)
  end type
contains
  subroutine add_transposed(g)
    type(owner) :: g
    do i = 1, g%n
      do j = 1, g%n
        g%a(i, j) = g%a(i, j) + g%b(j, i)
      end do
    end do
  end
  subroutine number(v, n)
    type(view) :: v
    do i = 1, n
      do j = 1, n
        v%a(i, j) = v%a(i, j) + i * j
      end do
    end do
  end
end

use kernels
type(owner), target :: g
type(view) :: v
character(9) :: which
call get_command_argument(1, which)
g%n = 19 + command_argument_count()
allocate (g%a(40, 20), g%b(20, 20))
call random_init(.true., .true.)
call random_number(g%a)
call random_number(g%b)
v%a => g%a
if (which == 'section') v%a => g%a(1::2, :)
if (which == 'allocated') then
  !dir$ noinline
  call add_transposed(g)
else
  !dir$ noinline
  call number(v, g%n)
end if
print *, g%a(7, 3), g%a(20, 20), sum(g%a)
end
