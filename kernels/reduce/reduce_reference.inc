// The plainest walk that is quick enough: a workgroup for each vector, and a pass over the vector
// for each of its K results.

#include "reduce_arguments.inc"
#include "reduce_operations.inc"

SETTING(2, K)

CONSTANT(BOARD_SIZE, 2 * THREADS);

BEGIN_KERNEL(reduce_reference, BOARD_SIZE)
  const int thread = LOCAL_ID(0);
  const int row = GROUP_NUMBER / inner;
  const int column = GROUP_NUMBER % inner;
  int2 previous = INT2(HIGHEST, -1);
  for (int place = 0; place < K; ++place) {
    int2 result = NOTHING;
    for (int index = thread; index < extent && row < outer; index += THREADS) {
      const int2 element = Lift(LOAD_ONE((row * extent + index) * inner + column), index);
      if (!SELECTS) {
        result = Combine(result, element);
      } else if (Beats(previous, element) && Beats(element, result)) {
        result = element;
      }
    }
    board[2 * thread] = result.x;
    board[2 * thread + 1] = result.y;
    BARRIER();
    previous = NOTHING;
    for (int other = 0; other < THREADS; ++other) {
      const int2 part = INT2(board[2 * other], board[2 * other + 1]);
      previous = !SELECTS ? Combine(previous, part) : Beats(part, previous) ? part : previous;
    }
    BARRIER();
    if (thread == 0 && row < outer) STORE_RESULT((row * K + place) * inner + column, previous)
  }
END_KERNEL
