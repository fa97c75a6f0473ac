// The interface of libstiffness.so: the Laplace operator on linear tetrahedra.
#pragma once

#include <array>
#include <vector>

namespace fem {

struct Mesh {
  std::vector<std::array<double, 3>> nodes;
  std::vector<std::array<int, 4>> tetrahedra;
};

/// Compressed rows.
struct SparseMatrix {
  std::vector<int> row_starts;
  std::vector<int> columns;
  std::vector<double> values;
};

/// An entry for every two nodes that share an element.
SparseMatrix sparsity_pattern(const Mesh& mesh);
void assemble_stiffness(const Mesh& mesh, SparseMatrix& matrix);

}  // namespace fem
