! The bounds, strides and base of an assumed-shape array are invariant loads.
! REQUIRES: flang
! RUN: env POLLY_RS_OPTIONS='force;detect-fortran-arrays' flang -O2 -fpass-plugin=%plugin -Rpass=polly-rs \
! RUN:   -S %s -o /dev/null 2>&1 | FileCheck %s
! CHECK: remark: optimized: tiled crossing walks

! Without the assumption of unit stride, no order is known to be better.
! RUN: env POLLY_RS_OPTIONS='force;no-detect-fortran-arrays' flang -O2 -fno-version-loops-for-stride \
! RUN:   -fpass-plugin=%plugin -Rpass=polly-rs -S %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=OFF
! OFF: remark: optimized: regenerated

subroutine add_transposed(a, b)
  real :: a(:, :), b(:, :)
  integer :: i, j
  do i = 1, size(a, 1)
    do j = 1, size(a, 2)
      a(i, j) = a(i, j) + b(j, i)
    end do
  end do
end
