// Assembles a stiffness matrix on the unit cube again and again, as a nonlinear solver would.
// Usage: assembly [CUBES] [REPEATS]

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "stiffness.h"

namespace {

/// n cubes along each edge, each cut into six tetrahedra around its diagonal.
fem::Mesh unit_cube(int n) {
  fem::Mesh mesh;
  const int side = n + 1;
  const double spacing = 1.0 / n;
  for (int node = 0; node < side * side * side; ++node) {
    const int x = node % side, y = node / side % side, z = node / side / side;
    mesh.nodes.push_back({x * spacing, y * spacing, z * spacing});
    if (x == n || y == n || z == n) continue;
    std::array<int, 3> steps{1, side, side * side};
    do {
      mesh.tetrahedra.push_back(
          {node, node + steps[0], node + steps[0] + steps[1], node + steps[0] + steps[1] + steps[2]});
    } while (std::next_permutation(steps.begin(), steps.end()));
  }
  return mesh;
}

/// The integral of the squared gradient of u = x, which is 1.
double energy_of_a_ramp(const fem::Mesh& mesh, const fem::SparseMatrix& matrix) {
  double energy = 0;
  for (std::size_t row = 0; row < mesh.nodes.size(); ++row)
    for (int i = matrix.row_starts[row]; i < matrix.row_starts[row + 1]; ++i)
      energy += mesh.nodes[row][0] * matrix.values[i] * mesh.nodes[matrix.columns[i]][0];
  return energy;
}

}  // namespace

int main(int argc, char** argv) {
  const int cubes = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 24;
  const long repeats = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 100;
  if (cubes < 1 || repeats < 1) {
    std::fputs("usage: assembly [CUBES] [REPEATS]\n", stderr);
    return 2;
  }

  const fem::Mesh mesh = unit_cube(cubes);
  fem::SparseMatrix matrix = fem::sparsity_pattern(mesh);
  for (long i = 0; i < repeats; ++i) fem::assemble_stiffness(mesh, matrix);
  const double error = std::abs(energy_of_a_ramp(mesh, matrix) - 1);
  std::printf("assembly: the energy is off by %.1e on %zu elements\n", error, mesh.tetrahedra.size());
  return error < 1e-9 ? 0 : 1;
}
