void product(long n, float *restrict c, float *a, float *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
#ifdef BRANCH
        if (a[i * n + k] > 0)
#endif
          c[i * n + j] += a[i * n + k] * b[k * n + j];
}
