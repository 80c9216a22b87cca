! The workers' floating-point mode is set by inline assembly, which flang has no use for by itself.
! REQUIRES: flang, libgomp
! RUN: %compare %s --options='force;parallel' -lgomp --cases=all | FileCheck %s
! CHECK: optimized: {{.*}}threads
! CHECK: all: new code
program thirds
  implicit none
  integer, volatile :: size = 60
  real :: a(60, 60)
  integer :: i, j, n
  n = size
  a = 1
  do j = 1, n
    do i = 1, n
      a(i, j) = a(i, j) / (i + 3 * j)
    end do
  end do
  print '(6z9)', a(:, 7)
end program
