const int top = GROUP_ID(1) * BLOCK_Y;
const int left = GROUP_ID(0) * BLOCK_X;

// A pixel of the block. Those beyond the image only go into sums that are not stored.
#define PIXEL(y, x) \
  image[min(top + (y), height + SIZE - 2) * (width + SIZE - 1) + min(left + (x), width + SIZE - 2)]

if (STAGED == 1) {
  for (int y = LOCAL_ID(1); y < STAGE_Y; y += GROUP_Y) {
    for (int x = LOCAL_ID(0); x < STAGE_X; x += GROUP_X) stage[y * STAGE_LINE + x] = PIXEL(y, x);
  }
  BARRIER();
}

const int own_y = LOCAL_ID(1) * TILE_Y;
const int own_x = LOCAL_ID(0) * (INTERLEAVED == 1 ? 1 : TILE_X);
float sums[SUMS];
EACH(i, SUMS) sums[i] = 0.0f;

ROLLED for (int first_row = 0; first_row < SIZE; first_row += ROWS_AT_ONCE) {
  EACH(row, ROWS_AT_ONCE) EACH(column, SIZE) {
    const float weight = weights[(first_row + row) * SIZE + column];
    EACH(i, SUMS) {
      const int y = own_y + first_row + (i / TILE_X + row);
      const int x = own_x + (i % TILE_X * COLUMN_STEP + column);
      sums[i] += weight * (STAGED == 1 ? stage[y * STAGE_LINE + x] : PIXEL(y, x));
    }
  }
}

EACH(i, SUMS) {
  const int y = top + own_y + i / TILE_X;
  const int x = left + own_x + i % TILE_X * COLUMN_STEP;
  if (y < height && x < width) result[y * width + x] = sums[i];
}
