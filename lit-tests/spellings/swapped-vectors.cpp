// Vectors behind references trade places through memory, since LLVM cannot tell the two apart.
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s -O3 -fno-strict-aliasing | FileCheck %s --check-prefix=RELOADED
// RELOADED: members: new code
#include "harness.h"
#include <vector>

using Line = std::vector<float>;

// CHECK-DAG: :[[@LINE+2]]:3: remark: optimized: tiled across time steps
KERNEL void by_size(int steps, Line &now, Line &next) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i + 1 < now.size(); i++)
      next[i] = 0.5f * (now[i - 1] + now[i + 1]);
    now.swap(next);
  }
}

struct Wave {
  Line before, now, next;
};

// CHECK-DAG: :[[@LINE+2]]:3: remark: optimized: tiled across time steps
KERNEL void members(int steps, int n, Wave &wave) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      wave.next[i] = 0.5f * (wave.now[i - 1] + wave.now[i + 1]) - 0.25f * wave.before[i];
    wave.before.swap(wave.now);
    wave.now.swap(wave.next);
  }
}

// A second store may hit one of the two pointers.
KERNEL void redirected(int steps, int n, float **first, float **second, float **third, float *other) {
  for (int t = 0; t < steps; t++) {
    float *from = *first, *to = *second;
    for (int i = 1; i < n - 1; i++)
      to[i] = 0.5f * (from[i - 1] + from[i + 1]);
    *first = to, *second = from;
    *third = other;
  }
}

// The same within one array.
KERNEL void indexed(int steps, int n, float **both, float **other, long place) {
  for (int t = 0; t < steps; t++) {
    float *from = both[0], *to = both[1];
    for (int i = 1; i < n - 1; i++)
      to[i] = 0.5f * (from[i - 1] + from[i + 1]);
    both[0] = to, both[1] = from;
    both[place] = other[t];
  }
}

enum { N = 300 };

PLAIN Line line(size_t n) {
  float *cells = floats(n);
  return Line(cells, cells + n);
}

PLAIN void show(Line &line) { SHOW(line.data(), line.size()); }

PLAIN int main() {
  Line u = line(N), v = line(N), longer = line(N + 1);
  // CHECK: by size: new code
  CASE("by size") EACH(steps, 1, 2, 7, 140) by_size(steps, u, v), show(u), show(v);
  // CHECK: one vector: fallback
  CASE("one vector") by_size(7, u, u), show(u);
  // CHECK: other lengths: fallback
  CASE("other lengths") by_size(7, u, longer), show(u), show(longer);
  Wave wave = {line(N), line(N), line(N)};
  // CHECK: members: new code
  CASE("members") EACH(steps, 1, 2, 3, 140) members(steps, N, wave), show(wave.before), show(wave.now), show(wave.next);

  float *a = floats(N), *b = floats(N), *c = floats(N), *all[] = {a, b, c}, *others[] = {c, a, c, b, c};
  // CHECK: apart: new code
  CASE("apart") redirected(5, N, all, all + 1, all + 2, c), SHOW(a, N), SHOW(b, N), SHOW(all[0], N);
  // CHECK: redirected: fallback
  CASE("redirected") redirected(5, N, all, all + 1, all + 1, c), SHOW(a, N), SHOW(b, N), SHOW(c, N);
  // CHECK: beside them: new code
  CASE("beside them") indexed(5, N, all, others, 2), SHOW(a, N), SHOW(b, N), SHOW(all[2], N);
  // CHECK: one of them: fallback
  CASE("one of them") indexed(5, N, all, others, 1), SHOW(a, N), SHOW(b, N), SHOW(c, N);
}
