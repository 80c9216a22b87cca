// Banded solves along the lines of a cube, for four unknowns at each point.
enum { LONGEST = 128 };

void kernel(int n, const double (*speed)[n][n], double (*field)[n][n][4]) {
  double below[LONGEST], middle[LONGEST], above[LONGEST];
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < n; i++) {
        below[i] = -0.01 * speed[k][j][i];
        middle[i] = 1 + 0.02 * speed[k][j][i];
        above[i] = -0.01 * speed[k][j][i];
      }
      for (int i = 0; i < n - 1; i++) {
        double inverse = 1 / middle[i];
        above[i] *= inverse;
        middle[i + 1] -= below[i + 1] * above[i];
        for (int m = 0; m < 4; m++) {
          field[k][j][i][m] *= inverse;
          field[k][j][i + 1][m] -= below[i + 1] * field[k][j][i][m];
        }
      }
      for (int i = n - 2; i >= 0; i--)
        for (int m = 0; m < 4; m++)
          field[k][j][i][m] -= above[i] * field[k][j][i + 1][m];
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(simulations, 48) {
  n = at_most(n, LONGEST);
  void *speed = INPUT(double, n * n * n);
  void *field = OUTPUT(double, n * n * n * 4);
  MEASURE(n, speed, field);
}
#endif
