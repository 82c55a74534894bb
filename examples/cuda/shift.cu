// Moves and tints an image, from a texture to a surface. Its settings are a struct by value.

struct Settings {
  int side;
  float2 offset;
  float4 tint;
};

__global__ void shift(cudaTextureObject_t from, cudaSurfaceObject_t to, Settings settings) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= settings.side || y >= settings.side) return;
  const float4 texel = tex2D<float4>(from, x + settings.offset.x, y + settings.offset.y);
  const float4 tint = settings.tint;
  surf2Dwrite(make_float4(texel.x * tint.x, texel.y * tint.y, texel.z * tint.z, texel.w * tint.w), to,
              x * sizeof(float4), y);
}
