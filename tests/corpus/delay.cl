// Takes longer than any kernel of the corpus, so that the configuration that launches it cannot win.
__kernel void delay(__global uint* state) {
  uint x = get_global_id(0) + 1;
  for (int i = 0; i < 500000; ++i) x = x * x + i;
  state[0] = x;
}
