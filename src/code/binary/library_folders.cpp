#include <algorithm>
#include <array>
#include <cctype>

#include "code/binary/users_line.h"

namespace loopglass::binary {
namespace {

constexpr auto system_folders = std::to_array<std::string_view>(
    {"/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/", "/usr/local/lib/", "/usr/local/cuda",
     "/usr/aarch64-linux-gnu/", "/opt/intel/", "/opt/rh/", "/opt/cray/", "/opt/nvidia/", "/opt/rocm",
     "/opt/arm/", "/nix/store/"});

/// A compiler's own headers, and those of a package manager, wherever they are installed.
constexpr auto installed_folders = std::to_array<std::string_view>(
    {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/usr/include/", "/opt/spack/", "/site-packages/"});

/// In lower case. A version may follow: eigen-3.4.0, boost_1_83_0, eigen3.
constexpr auto library_names = std::to_array<std::string_view>(
    {"eigen",     "raja",   "kokkos",   "kokkos-kernels", "camp",        "umpire",     "chai",
     "boost",     "thrust", "tbb",      "xsimd",          "xtensor",     "blaze",      "armadillo_bits",
     "mdspan",    "tpl",    "tpls",     "third_party",    "third-party", "thirdparty", "3rdparty",
     "3rd_party", "extern", "external", "externals",      "vendor",      "_deps"});

bool is_library_name(std::string_view folder) {
  const std::string_view name = folder.substr(0, folder.find_last_not_of("0123456789._-") + 1);
  return std::ranges::any_of(library_names, [&](std::string_view known) {
    return std::ranges::equal(name, known, {}, [](unsigned char letter) { return std::tolower(letter); });
  });
}

/// Takes the first folder off a path; empty when only the file's name is left.
std::optional<std::string_view> take_folder(std::string_view& path) {
  const std::size_t slash = path.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::string_view folder = path.substr(0, slash);
  path.remove_prefix(slash + 1);
  return folder;
}

/// `wanted` is one or more whole components of the path: "gen", "src/layers", "/opt/app/forall.hpp".
bool has_components(std::string_view file, std::string_view wanted) {
  if (wanted.starts_with("./")) wanted.remove_prefix(2);
  if (wanted.ends_with('/')) wanted.remove_suffix(1);
  if (wanted.empty()) return false;
  for (std::size_t at = file.find(wanted); at != std::string_view::npos; at = file.find(wanted, at + 1)) {
    const std::size_t end = at + wanted.size();
    if ((at == 0 || file[at - 1] == '/') && (end == file.size() || file[end] == '/')) return true;
  }
  return false;
}

}  // namespace

bool LibraryFolders::contains(std::string_view file, std::string_view build_directory) const {
  if (std::ranges::any_of(system_folders, [&](auto folder) { return file.starts_with(folder); }) ||
      std::ranges::any_of(installed_folders, [&](auto folder) { return file.find(folder) != file.npos; }) ||
      std::ranges::any_of(extra, [&](const std::string& wanted) { return has_components(file, wanted); }))
    return true;
  bool is_shared = !build_directory.empty();
  while (const std::optional<std::string_view> folder = take_folder(file)) {
    is_shared = is_shared && *folder == take_folder(build_directory).value_or(build_directory);
    if (!is_shared && is_library_name(*folder)) return true;
  }
  return false;
}

}  // namespace loopglass::binary
