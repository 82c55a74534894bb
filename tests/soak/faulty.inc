// No input is negative, so ID changes the code and not the result.
float sum = x[i] < -1.0f - ID ? 0.0f : x[i] + 1.0f;
#if FAULT == 1
this does not compile;
#elif FAULT == 2
sum += 1.0f;
#elif FAULT == 3
if (i == 0) y[n] = sum;
#elif FAULT == 5
while (sum > 0.0f) sum = sum * 0.5f + x[i];
#endif
y[i] = sum;
