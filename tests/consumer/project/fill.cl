kernel void fill(global float* y) { y[get_global_id(0)] = get_global_id(0); }
