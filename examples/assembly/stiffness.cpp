#include "stiffness.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <set>

namespace fem {
namespace {

Eigen::MatrixXd element_stiffness(const Mesh& mesh, const std::array<int, 4>& corners) {
  Eigen::Matrix3d edges;
  const Eigen::Vector3d origin(mesh.nodes[corners[0]].data());
  for (int i = 0; i < 3; ++i) edges.col(i) = Eigen::Vector3d(mesh.nodes[corners[i + 1]].data()) - origin;

  // One row for each corner's shape function.
  Eigen::MatrixXd gradients(4, 3);
  gradients.bottomRows(3) = edges.inverse();
  gradients.row(0) = -gradients.bottomRows(3).colwise().sum();
  const double volume = std::abs(edges.determinant()) / 6;
  return volume * gradients.lazyProduct(gradients.transpose());
}

double& entry(SparseMatrix& matrix, int row, int column) {
  int position = matrix.row_starts[row];
  while (matrix.columns[position] != column) ++position;
  return matrix.values[position];
}

}  // namespace

SparseMatrix sparsity_pattern(const Mesh& mesh) {
  std::vector<std::set<int>> neighbours(mesh.nodes.size());
  for (const auto& corners : mesh.tetrahedra)
    for (const int node : corners) neighbours[node].insert(corners.begin(), corners.end());

  SparseMatrix matrix;
  matrix.row_starts.push_back(0);
  for (const std::set<int>& row : neighbours) {
    matrix.columns.insert(matrix.columns.end(), row.begin(), row.end());
    matrix.row_starts.push_back(static_cast<int>(matrix.columns.size()));
  }
  matrix.values.resize(matrix.columns.size());
  return matrix;
}

void assemble_stiffness(const Mesh& mesh, SparseMatrix& matrix) {
  std::fill(matrix.values.begin(), matrix.values.end(), 0.0);
  for (const auto& corners : mesh.tetrahedra) {
    const Eigen::MatrixXd local = element_stiffness(mesh, corners);
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j) entry(matrix, corners[i], corners[j]) += local(i, j);
  }
}

}  // namespace fem
