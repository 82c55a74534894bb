// The product by its definition, sharing no code with the tuned kernel.

for (int row = GLOBAL_ID(1); row < m; row += GLOBAL_SIZE(1)) {
  for (int column = GLOBAL_ID(0); column < n; column += GLOBAL_SIZE(0)) {
    float sum = 0.0f;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
  }
}
