// Floyd and Warshall's shortest paths between all pairs, in place.
void kernel(int n, int *dist) {
  for (int via = 0; via < n; via++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int detour = dist[i * n + via] + dist[via * n + j];
        if (detour < dist[i * n + j])
          dist[i * n + j] = detour;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(dynamic_programming, 600) {
  WORK(n * n * n);
  int *dist = OUTPUT(int, n * n);
  MEASURE(n, dist);
}
#endif
