#version 450
// Takes longer than any kernel of the corpus, so that the configuration that launches it cannot win.
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer State { uint state; };

void main() {
  uint x = gl_GlobalInvocationID.x + 1;
  // lavapipe ends a shader's loops after 65,535 rounds.
  for (int i = 0; i < 60000; ++i) {
    x = x * x + i;
    x = x * x + i;
    x = x * x + i;
    x = x * x + i;
  }
  state = x;
}
