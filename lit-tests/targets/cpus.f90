! flang lets products and sums be fused by default. The plain build cannot fuse them, so no version does.
! REQUIRES: flang, x86
! RUN: %compare %s --options='force;cpus=x86-64-v3,x86-64-v4' -ffp-contract=fast --cases=all | FileCheck %s
! CHECK: optimized: {{.*}}for x86-64-v4: {{.*}}for x86-64-v3:
! CHECK: all: new code
program versions
  implicit none
  integer, volatile :: n = 45
  real :: a(45, 45), c(45, 45)
  integer :: i
  a = reshape([(1.0 / i, i = 1, 45 * 45)], [45, 45])
  c = a
  call square(n, c, a)
  print '(9z9)', c(:, 7)
contains
  subroutine square(n, c, a)
    integer :: n, i, j, k
    real :: c(n, n), a(n, n)
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(i, j) = c(i, j) + a(i, k) * a(k, j)
        end do
      end do
    end do
  end subroutine
end program
