#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

// c = a b for row-major matrices, with half-precision inputs and single-precision sums. Each subgroup
// computes TILES_M x TILES_N tiles, and a workgroup's subgroups lie one below the other.

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint TILES_M = 1;
layout(constant_id = 2) const uint TILES_N = 1;

layout(push_constant) uniform Shape { uint m, n, k; };
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

const uint TILE = 16;
const int ROW_MAJOR = gl_CooperativeMatrixLayoutRowMajor;
#define TileA coopmat<float16_t, gl_ScopeSubgroup, TILE, TILE, gl_MatrixUseA>
#define TileB coopmat<float16_t, gl_ScopeSubgroup, TILE, TILE, gl_MatrixUseB>
#define TileC coopmat<float, gl_ScopeSubgroup, TILE, TILE, gl_MatrixUseAccumulator>

void main() {
  const uint top = (gl_WorkGroupID.y * gl_NumSubgroups + gl_SubgroupID) * TILES_M * TILE;
  const uint left = gl_WorkGroupID.x * TILES_N * TILE;

  TileC sums[TILES_M * TILES_N];
  [[unroll]] for (uint i = 0; i < TILES_M * TILES_N; ++i) sums[i] = TileC(0.0);

  for (uint depth = 0; depth < k; depth += TILE) {
    TileB columns[TILES_N];
    [[unroll]] for (uint j = 0; j < TILES_N; ++j) {
      coopMatLoad(columns[j], b, depth * n + left + j * TILE, n, ROW_MAJOR);
    }
    [[unroll]] for (uint i = 0; i < TILES_M; ++i) {
      TileA rows;
      coopMatLoad(rows, a, (top + i * TILE) * k + depth, k, ROW_MAJOR);
      [[unroll]] for (uint j = 0; j < TILES_N; ++j) {
        sums[i * TILES_N + j] = coopMatMulAdd(rows, columns[j], sums[i * TILES_N + j]);
      }
    }
  }

  [[unroll]] for (uint i = 0; i < TILES_M; ++i) {
    [[unroll]] for (uint j = 0; j < TILES_N; ++j) {
      coopMatStore(sums[i * TILES_N + j], c, (top + i * TILE) * n + left + j * TILE, n, ROW_MAJOR);
    }
  }
}
