#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace loopglass::profile {

enum class Category : std::uint8_t { exe, omp, mpi, math, memory, string, io, pthread, system, other };

inline constexpr std::array<std::string_view, 10> category_names = {
    "exe", "omp", "mpi", "math", "memory", "string", "io", "pthread", "system", "other"};

constexpr std::string_view name_of(Category category) { return category_names[static_cast<int>(category)]; }

/// Time in these runtimes is overhead, and mostly spinning until another thread or rank arrives.
constexpr bool is_waiting(Category category) {
  return category == Category::omp || category == Category::mpi;
}

/// A number for each category.
struct ByCategory {
  std::array<double, category_names.size()> values{};

  double& operator[](Category category) { return values[static_cast<int>(category)]; }
  double operator[](Category category) const { return values[static_cast<int>(category)]; }
};

/// What a module's name says of its code.
struct ModuleRole {
  Category category = Category::other;  // Of a function whose name says nothing.
  bool holds_libc = false;              // So plain names such as `read` and `exp` are the C library's.
};

/// `program_is_system` says that the executable came with the system, as its own libraries then do.
ModuleRole role_of_library(std::string_view path, bool program_is_system);

/// `symbol` is empty for an unnamed function.
Category categorize(ModuleRole role, std::string_view symbol);

/// Whether a function of this short name allocates or frees memory.
bool is_allocator(Category category, std::string_view name);

/// Whether the module came with the system, so that the user cannot change it.
bool is_system_module(std::string_view module_path);

}  // namespace loopglass::profile
