/* Tunes y += a x, and launches it. Usage: saxpy saxpy.toml DEVICE */

#include <hone/hone.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 1000

static void check(hone_status status) {
  if (status == HONE_OK) return;
  fprintf(stderr, "error: %s\n", hone_last_error());
  exit(1);
}

static hone_buffer* buffer_of_ones(hone_device* device) {
  float ones[LENGTH];
  hone_buffer* buffer;
  for (int i = 0; i < LENGTH; ++i) ones[i] = 1;
  check(hone_buffer_create(device, sizeof(ones), &buffer));
  check(hone_buffer_write(buffer, 0, ones, sizeof(ones)));
  return buffer;
}

int main(int argc, char** argv) {
  const int64_t n = LENGTH;
  const char* const names[] = {"a", "x", "y", NULL};
  const hone_tune_options tuning = {.max_trials = 3};
  const hone_dispatch_options options = {.arguments = names, .policy = HONE_POLICY_FROZEN};
  hone_problem* problem;
  hone_device* device;
  hone_config* best;
  hone_dispatcher* saxpy;
  float last;
  if (argc != 3) return 2;

  check(hone_problem_read(argv[1], &problem));
  check(hone_problem_set_shape(problem, "n", n));
  check(hone_device_open(argv[2], &device));
  check(hone_tune(problem, device, &tuning, &best));
  printf("hone %s chose %s\n", hone_version(), hone_config_text(best));

  hone_buffer* x = buffer_of_ones(device);
  hone_buffer* y = buffer_of_ones(device);
  const hone_argument arguments[] = {hone_float_argument(2), hone_buffer_as_argument(x),
                                     hone_buffer_as_argument(y)};
  check(hone_dispatcher_create(problem, device, &options, &saxpy));
  check(hone_launch_blocking(saxpy, &n, 1, arguments, 3));
  check(hone_buffer_read(y, (LENGTH - 1) * sizeof(float), &last, sizeof(last)));
  printf("y = %g\n", last);

  hone_dispatcher_free(saxpy);
  hone_buffer_free(x);
  hone_buffer_free(y);
  hone_config_free(best);
  hone_device_free(device);
  hone_problem_free(problem);
  return 0;
}
