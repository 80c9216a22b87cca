// Nests that between them need vectors, masks, packed operands, buffers, 64-bit bounds and errno.
float sqrtf(float);

void product(int n, float *c, float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

short left[96][96], right[96][96], result[96][96];

void small_product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        result[i][j] += left[i][k] * right[k][j];
}

void column_sums(int n, int m, int *sums, int *a) {
  for (int j = 0; j < m; j++) {
    int sum = 0;
    for (int i = 0; i < n; i++)
      if (a[i * m + j] > 0)
        sum += a[i * m + j];
    sums[j] = sum;
  }
}

void smooth(int steps, int n, int (*a)[512], int (*b)[512]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i][j] >> 2;
  }
}

void roots(int n, int *to, float *from) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j; i += 3)
      to[i * n + j] = sqrtf(from[i * n + j]);
}
