module products
  implicit none
contains
  ! c = a * b
  subroutine multiply(n, a, b, c)
    integer, intent(in) :: n
    real, intent(in) :: a(n, n), b(n, n)
    real, intent(out) :: c(n, n)
    integer :: i, j, k
    real :: total

    do j = 1, n
      do i = 1, n
        total = 0
        do k = 1, n
          total = total + a(i, k) * b(k, j)
        end do
        c(i, j) = total
      end do
    end do
  end subroutine
end module
