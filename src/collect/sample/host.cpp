#include "collect/sample/host.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "support/cpus.h"
#include "support/descriptor.h"

namespace loopglass::sample {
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

void add_data_caches(experiment::Host& host, unsigned cpu) {
  for (const DataCache& cache : data_caches_of(cpu)) {
    if (cache.size_bytes == 0) break;
    host.data_cache_bytes.push_back(cache.size_bytes);
    host.data_cache_sharing.push_back(std::max<std::size_t>(one_cpu_per_core(cache.sharing_cpus).size(), 1));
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
  const std::vector<unsigned> allowed = allowed_cpus();
  experiment::Host host{.name = system.nodename,
                        .cpuinfo = first_processor(),
                        .kernel = system.release,
                        .logical_cpus = static_cast<std::uint32_t>(online.size()),
                        .physical_cores = static_cast<std::uint32_t>(one_cpu_per_core(online).size()),
                        .allowed_cpus = static_cast<std::uint32_t>(allowed.size()),
                        .vector_bits = sve_vector_bits()};
  add_data_caches(host, allowed.empty() ? 0 : allowed.front());
  return host;
}

std::map<std::string, std::string> harmless_variables(const launch::Environment& environment) {
  std::map<std::string, std::string> kept;
  for (const std::string_view name : harmless_names) {
    if (const auto entry = environment.find(name); entry != environment.end()) kept.insert(*entry);
  }
  return kept;
}

}  // namespace loopglass::sample
