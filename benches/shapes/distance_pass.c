// One pass of a distance transform, down each column, with a store under a condition.
void kernel(int height, int width, int *distance) {
  for (int x = 0; x < width; x++)
    for (int y = 1; y < height; y++)
      if (distance[y * width + x] > distance[(y - 1) * width + x] + 1)
        distance[y * width + x] = distance[(y - 1) * width + x] + 1;
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 2000) {
  size_t height = EXTENT(n), width = EXTENT(n);
  WORK(height * width);
  int *distance = OUTPUT(int, height * width);
  MEASURE(height, width, distance);
}
#endif
