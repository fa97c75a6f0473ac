#include "machine/vector_math.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

#include "machine/timing.h"

// As wide as the vectors that compilers prefer.
#ifdef __x86_64__
#define ON_VECTORS __attribute__((target("avx2")))
#else
#define ON_VECTORS
#endif

namespace loopglass::machine {
namespace {

#ifdef __x86_64__
constexpr std::size_t vector_bytes = 32;
constexpr char vector_abi_letter = 'd';
bool runs_vectors() { return __builtin_cpu_supports("avx2"); }
#else
constexpr std::size_t vector_bytes = 16;
constexpr char vector_abi_letter = 'n';
bool runs_vectors() { return true; }
#endif

constexpr std::array<std::string_view, 19> of_one_argument = {
    "exp",  "exp2", "expm1", "log",  "log2", "log10", "log1p", "sin",  "cos", "tan",
    "asin", "acos", "atan",  "sinh", "cosh", "tanh",  "erf",   "erfc", "cbrt"};
constexpr std::array<std::string_view, 3> of_two_arguments = {"pow", "atan2", "hypot"};

constexpr std::size_t elements = 256;
/// A trial makes this many passes, so that it is long beside the reading of the clock.
constexpr int passes = 8;
constexpr double trials_s = 100e-6;

template <class Real>
struct Trial {
  // Attributes on a dependent type are kept by a typedef only.
  typedef Real Vector __attribute__((vector_size(vector_bytes)));  // NOLINT(modernize-use-using)
  static constexpr std::size_t lanes = vector_bytes / sizeof(Real);

  /// Every routine is defined from 0.1 to 0.9, and none has a short cut there.
  Trial() {
    for (std::size_t i = 0; i < elements; ++i) input[i] = static_cast<Real>(0.1 + 0.8 * i / elements);
  }

  // A routine of one argument ignores the register of the second.
  void run_scalar(void* routine) {
    for (std::size_t i = 0; i < elements; ++i)
      output[i] = reinterpret_cast<Real (*)(Real, Real)>(routine)(input[i], input[0]);
  }

  ON_VECTORS void run_vector(void* routine) {
    const auto* from = reinterpret_cast<const Vector*>(input.data());
    auto* to = reinterpret_cast<Vector*>(output.data());
    for (std::size_t i = 0; i < elements / lanes; ++i)
      to[i] = reinterpret_cast<Vector (*)(Vector, Vector)>(routine)(from[i], from[0]);
  }

  alignas(64) std::array<Real, elements> input{};
  alignas(64) std::array<Real, elements> output{};
};

template <class Pass>
double element_ns(Pass pass) {
  const double seconds = best_seconds_of(trials_s, [&] {
    for (int made = 0; made < passes; ++made) pass();
  });
  return 1e9 * seconds / (passes * elements);
}

template <class Real>
void measure(void* library, std::string_view suffix, std::map<std::string, RoutineCost>& costs) {
  Trial<Real> trial;
  const auto time = [&](std::string_view routine, std::string_view arguments) {
    const std::string name = fmt::format("{}{}", routine, suffix);
    const std::string variant =
        fmt::format("_ZGV{}N{}{}_{}", vector_abi_letter, Trial<Real>::lanes, arguments, name);
    void* scalar = dlsym(library, name.c_str());
    void* vector = dlsym(library, variant.c_str());
    if (scalar == nullptr || vector == nullptr) return;
    keep_least(costs[name].scalar_ns, element_ns([&] { trial.run_scalar(scalar); }));
    keep_least(costs[name].vector_ns, element_ns([&] { trial.run_vector(vector); }));
  };
  for (const std::string_view routine : of_one_argument) time(routine, "v");
  for (const std::string_view routine : of_two_arguments) time(routine, "vv");
}

bool is_listed(std::string_view routine) {
  return std::ranges::count(of_one_argument, routine) + std::ranges::count(of_two_arguments, routine) > 0;
}

}  // namespace

bool may_have_simd_variant(std::string_view routine) {
  return is_listed(routine) || (routine.ends_with('f') && is_listed(routine.substr(0, routine.size() - 1)));
}

void measure_vector_math(std::map<std::string, RoutineCost>& costs) {
  // It loads libm, so its handle finds the scalar routines too.
  const std::unique_ptr<void, int (*)(void*)> library(dlopen("libmvec.so.1", RTLD_NOW), dlclose);
  if (!library || !runs_vectors()) return;
  // Twice, since the first routines run while the core still recovers from the trials before them.
  for (int sweep = 0; sweep < 2; ++sweep) {
    measure<double>(library.get(), "", costs);
    measure<float>(library.get(), "f", costs);
  }
}

}  // namespace loopglass::machine
