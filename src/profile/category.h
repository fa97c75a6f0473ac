#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace loopglass::profile {

enum class Category : std::uint8_t { exe, omp, mpi, math, memory, string, io, pthread, system, other };

inline constexpr std::array<std::string_view, 10> category_names = {
    "exe", "omp", "mpi", "math", "memory", "string", "io", "pthread", "system", "other"};

constexpr std::string_view name_of(Category category) { return category_names[static_cast<int>(category)]; }

/// A number for each category.
struct ByCategory {
  std::array<double, category_names.size()> values{};

  double& operator[](Category category) { return values[static_cast<int>(category)]; }
  double operator[](Category category) const { return values[static_cast<int>(category)]; }
};

/// `symbol` is empty where the module is stripped.
Category categorize(std::string_view module_path, std::string_view symbol, bool is_executable);

/// Whether the module came with the system, so that the user cannot change it.
bool is_system_module(std::string_view module_path);

}  // namespace loopglass::profile
