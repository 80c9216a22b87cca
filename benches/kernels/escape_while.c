// A Julia set: each point is iterated while it stays near.
void kernel(int size, int limit, int *rounds) {
  for (int row = 0; row < size; row++)
    for (int column = 0; column < size; column++) {
      float x = 3.0f * column / size - 1.5f, y = 2.0f * row / size - 1;
      int round = 0;
      while (x * x + y * y <= 4 && round < limit) {
        float next = x * x - y * y - 0.4f;
        y = 2 * x * y + 0.55f;
        x = next;
        round++;
      }
      rounds[row * size + column] = round;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(simulations, 320) {
  int *rounds = OUTPUT(int, n * n);
  MEASURE(n, 200, rounds);
}
#endif
