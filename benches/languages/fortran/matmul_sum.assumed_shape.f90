! The textbook matrix product. Column-major order swaps the operands of the C version.
module routines
  use iso_c_binding
  implicit none
contains
  subroutine multiply(b, a, c)
    real(c_float), intent(in) :: b(:, :), a(:, :)
    real(c_float), intent(out) :: c(:, :)
    integer :: i, j, k

    c = 0
    do j = 1, size(b, 2)
      do i = 1, size(a, 1)
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

subroutine kernel(n, m, p, b, a, c) bind(c)
  use iso_c_binding
  use routines
  implicit none
  integer(c_int), value :: n, m, p
  real(c_float), intent(in) :: b(p, n), a(m, p)
  real(c_float), intent(out) :: c(m, n)

  ! Inlining would reveal the strides that the descriptors hide.
  !dir$ noinline
  call multiply(b, a, c)
end subroutine
