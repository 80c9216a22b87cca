// The Mandelbrot set, with a counted loop that breaks.
void kernel(int size, int limit, unsigned char *shade) {
  for (int row = 0; row < size; row++)
    for (int column = 0; column < size; column++) {
      double a = 3.0 * column / size - 2, b = 2.0 * row / size - 1;
      double x = 0, y = 0;
      int round;
      for (round = 0; round < limit; round++) {
        double xx = x * x, yy = y * y;
        if (xx + yy > 4)
          break;
        y = 2 * x * y + b;
        x = xx - yy + a;
      }
      shade[row * size + column] = round;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(simulations, 320) {
  uint8_t *shade = OUTPUT(uint8_t, n * n);
  MEASURE(n, 200, shade);
}
#endif
