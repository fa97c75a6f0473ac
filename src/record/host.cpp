#include "record/host.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <set>

#include "record/proc.h"
#include "record/text.h"
#include "support/descriptor.h"
#include "support/files.h"

namespace loopglass::record {
namespace {

constexpr auto harmless_names = std::to_array<std::string_view>(
    {"OMP_NUM_THREADS",      "OMP_SCHEDULE",      "OMP_PROC_BIND",       "OMP_PLACES",
     "OMP_WAIT_POLICY",      "OMP_DYNAMIC",       "OMP_NESTED",          "OMP_MAX_ACTIVE_LEVELS",
     "OMP_STACKSIZE",        "OMP_THREAD_LIMIT",  "GOMP_CPU_AFFINITY",   "GOMP_SPINCOUNT",
     "KMP_AFFINITY",         "KMP_BLOCKTIME",     "KMP_HW_SUBSET",       "KMP_LIBRARY",
     "OPENBLAS_NUM_THREADS", "OPENBLAS_CORETYPE", "MKL_NUM_THREADS",     "BLIS_NUM_THREADS",
     "I_MPI_PIN_DOMAIN",     "SLURM_JOB_ID",      "SLURM_JOB_NUM_NODES", "SLURM_CPUS_PER_TASK",
     "GLIBC_TUNABLES"});

/// One read, because the kernel makes up the text as it is read, slowly and for hundreds of processors.
std::string first_processor() {
  const Descriptor file(::open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC));
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(::read(file.get(), text.data(), text.size()), 0));
  const std::size_t blank_line = text.find("\n\n");
  if (blank_line != std::string::npos) text.resize(blank_line + 1);
  return text;
}

std::string cpu_file(unsigned cpu, std::string_view name) {
  return try_read_file(fmt::format("/sys/devices/system/cpu/cpu{}/{}", cpu, name)).value_or("");
}

std::uint32_t count_cores(const std::vector<unsigned>& cpus) {
  std::set<std::uint64_t> first_siblings;
  for (const unsigned cpu : cpus)
    first_siblings.insert(leading_number(cpu_file(cpu, "topology/thread_siblings_list")).value_or(cpu));
  return first_siblings.size();
}

std::vector<std::uint64_t> data_cache_bytes(unsigned cpu) {
  std::vector<std::uint64_t> sizes;
  for (int index = 0;; ++index) {
    const auto size_kib = leading_number(cpu_file(cpu, fmt::format("cache/index{}/size", index)));
    if (!size_kib) return sizes;
    if (!cpu_file(cpu, fmt::format("cache/index{}/type", index)).starts_with("Instruction"))
      sizes.push_back(*size_kib * 1024);
  }
}

std::uint32_t sve_vector_bits() {
  const int setting = host_architecture == Architecture::aarch64 ? ::prctl(PR_SVE_GET_VL, 0, 0, 0, 0) : -1;
  return setting < 0 ? 0 : 8 * (setting & PR_SVE_VL_LEN_MASK);
}

}  // namespace

experiment::Host describe_host() {
  utsname system{};
  ::uname(&system);
  const std::vector<unsigned> online = online_cpus();
  const std::vector<unsigned> allowed = allowed_cpus(0);
  return {.name = system.nodename,
          .cpuinfo = first_processor(),
          .kernel = system.release,
          .logical_cpus = static_cast<std::uint32_t>(online.size()),
          .physical_cores = count_cores(online),
          .allowed_cpus = static_cast<std::uint32_t>(allowed.size()),
          .vector_bits = sve_vector_bits(),
          .data_cache_bytes = data_cache_bytes(allowed.empty() ? 0 : allowed.front())};
}

std::map<std::string, std::string> harmless_variables(const Environment& environment) {
  std::map<std::string, std::string> kept;
  for (const std::string_view name : harmless_names) {
    if (const auto entry = environment.find(name); entry != environment.end()) kept.insert(*entry);
  }
  return kept;
}

}  // namespace loopglass::record
