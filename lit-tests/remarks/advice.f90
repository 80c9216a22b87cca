! Advice for Fortran speaks of Fortran, never of the run-time library's names, and can be followed.
! REQUIRES: flang, llvm22
! DEFINE: %{compile} = flang -cpp -O2 -fpass-plugin=%plugin -Rpass=polly-rs -Rpass-missed=polly-rs -S -emit-llvm -o %t.ll %s
! RUN: %{compile} 2>&1 | sort -t: -k2n | FileCheck %s --implicit-check-not=': optimized' --implicit-check-not=_Fortran
! RUN: %{compile} -DFOLLOW 2>&1 | FileCheck %s --check-prefix=FOLLOWED --implicit-check-not=remark:
! FOLLOWED-COUNT-5: remark: optimized

! CHECK: the call to 'add' may have side effects; define it in this file
subroutine called(n, c, a)
  real :: c(n, n), a(n, n)
  do i = 1, n; do j = 1, n
    call add(c(i, j), a(i, j))
  end do; end do
end subroutine
#ifdef FOLLOW
subroutine add(to, from)
  to = to + from
end subroutine
#endif

! CHECK: the loop does input or output; move the READ, WRITE or PRINT out of it
subroutine printing(n, c, a)
  real :: c(n, n), a(n, n)
  do i = 1, n; do j = 1, n
    c(i, j) = a(i, j) + 1
#ifndef FOLLOW
    print *, c(i, j)
#endif
  end do; end do
end subroutine

! CHECK: an array temporary is allocated inside the loop; {{.*}} write array expressions as DO loops
subroutine temporary(n, k, c)
  real :: c(n, n)
  real, allocatable :: row(:)
  do i = 1, n
#ifdef FOLLOW
    do j = 1, n - k; c(i, j) = c(i, j + k) + 1; end do
#else
    row = c(i, 1 + k:i) + 1
    c(i, 1:i - k) = row
#endif
  end do
end subroutine

! CHECK: an intrinsic procedure is left to the run-time library; write it as DO loops
subroutine library(n, y, a)
  real :: y(n), a(n, n)
  do i = 1, n
#ifdef FOLLOW
    y(i) = 0; do j = 1, n; y(i) = y(i) + a(i, j)**2; end do; y(i) = sqrt(y(i))
#else
    y(i) = norm2(a(i, :)) + a(i, 1); do j = 1, n; y(i) = y(i) + a(i, j); end do
#endif
  end do
end subroutine

! CHECK: may overlap another one; pass them as dummy arguments without POINTER or TARGET
subroutine gathered(n, c, a, at)
#ifdef FOLLOW
  real :: c(n, n), a(n)
#else
  real, pointer :: c(:, :), a(:)
#endif
  integer :: at(n, n)
  do i = 1, n; do j = 1, n
    c(i, j) = a(at(i, j))
  end do; end do
end subroutine
