// The pull of all particles on each other, from an array of structures.
#include <math.h>

struct body {
  float x, y, z, mass;
};

void kernel(int n, const struct body *bodies, float (*pull)[3]) {
  for (int i = 0; i < n; i++) {
    float x = 0, y = 0, z = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      float dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y,
            dz = bodies[j].z - bodies[i].z;
      float square = dx * dx + dy * dy + dz * dz + 0.01f;
      float strength = bodies[j].mass / (square * sqrtf(square));
      x += dx * strength, y += dy * strength, z += dz * strength;
    }
    pull[i][0] = x, pull[i][1] = y, pull[i][2] = z;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(simulations, 2000) {
  void *bodies = INPUT(float, 4 * n);
  void *pull = OUTPUT(float, 3 * n);
  MEASURE(n, bodies, pull);
}
#endif
