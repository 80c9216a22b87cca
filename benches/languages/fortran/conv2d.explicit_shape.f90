! Filters a padded image with a square filter whose indices start at zero.
subroutine kernel(height, width, span, image, filter, filtered) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), value :: height, width, span
  real(c_float), intent(in) :: image(width + span - 1, height + span - 1), filter(0:span - 1, 0:span - 1)
  real(c_float), intent(out) :: filtered(width, height)
  real(c_float) :: total
  integer :: x, y, dx, dy

  do y = 1, height
    do x = 1, width
      total = 0
      do dy = 0, span - 1
        do dx = 0, span - 1
          total = total + image(x + dx, y + dy) * filter(dx, dy)
        end do
      end do
      filtered(x, y) = total
    end do
  end do
end subroutine
