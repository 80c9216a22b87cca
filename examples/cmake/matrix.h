#pragma once

#include <cstddef>
#include <vector>

struct Matrix {
  std::size_t rows, columns;
  std::vector<float> cells;

  Matrix(std::size_t rows, std::size_t columns) : rows(rows), columns(columns), cells(rows * columns) {}
  float &operator()(std::size_t i, std::size_t j) { return cells[i * columns + j]; }
  float operator()(std::size_t i, std::size_t j) const { return cells[i * columns + j]; }
};

// c = a * b
void multiply(const Matrix &a, const Matrix &b, Matrix &c);
