// Moves the driver's buffers into containers and back. Kernels hold the
// containers in statics, so that only their first call pays for the copies.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

inline std::vector<std::function<void()>> result_copies;

template <typename Container, typename T, typename... Extents>
Container &input(const T *buffer, Extents... extents) {
  auto *container = new Container(extents...);
  std::copy_n(buffer, container->size(), container->data());
  return *container;
}

template <typename Container, typename T, typename... Extents>
Container &output(T *buffer, Extents... extents) {
  Container *container = &input<Container>(buffer, extents...);
  result_copies.push_back(
      [=] { std::copy_n(container->data(), container->size(), buffer); });
  return *container;
}

extern "C" [[gnu::used]] inline void copy_results_back() {
  for (const auto &copy : result_copies)
    copy();
}
