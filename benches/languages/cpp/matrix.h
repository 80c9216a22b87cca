// A row-major matrix class of the kind that C++ programs carry around.
#pragma once

#include <cstddef>
#include <vector>

template <typename T> class Matrix {
public:
  Matrix(std::size_t rows, std::size_t cols)
      : rows_(rows), cols_(cols), data_(rows * cols) {}

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::size_t size() const { return data_.size(); }
  T *data() { return data_.data(); }

  T &operator()(std::size_t i, std::size_t j) { return data_[i * cols_ + j]; }
  const T &operator()(std::size_t i, std::size_t j) const {
    return data_[i * cols_ + j];
  }

private:
  std::size_t rows_, cols_;
  std::vector<T> data_;
};
