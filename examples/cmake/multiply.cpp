#include "matrix.h"

void multiply(const Matrix &a, const Matrix &b, Matrix &c) {
  for (std::size_t i = 0; i < c.rows; i++)
    for (std::size_t j = 0; j < c.columns; j++) {
      float sum = 0;
      for (std::size_t k = 0; k < a.columns; k++)
        sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
}
