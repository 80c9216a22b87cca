! A section with a stride is named as the cause.
! REQUIRES: flang, llvm22
! RUN: env POLLY_RS_OPTIONS='report;only-func=kernel' flang -O2 -fpass-plugin=%plugin -gline-tables-only \
! RUN:   -mllvm -inline-threshold=-99999 %s -o %t && %t 2>&1 | FileCheck %s
! CHECK: report.f90:{{[0-9]+}}: new code ran 1 times; the original ran 2 times because a stride {{.*}} strided section{{$}}

subroutine kernel(c, a, b)
  real :: c(:, :), a(:, :), b(:, :)
  do i = 1, size(c, 1)
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program sections
  interface
    subroutine kernel(c, a, b)
      real :: c(:, :), a(:, :), b(:, :)
    end subroutine
  end interface
  real, save :: a(192, 96) = 1, b(96, 96) = 1, c(192, 96) = 0
  call kernel(c, a, b)
  call kernel(c(1:192:2, :), a(1:96, :), b)
  call kernel(c(1:96, :), a(96:1:-1, :), b)
  print *, sum(c)
end program
