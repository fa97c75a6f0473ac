#include "collect/import/perf_host.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "collect/sample/host.h"
#include "support/text.h"

namespace loopglass::import {
namespace {

struct X86Models {
  std::string_view vendor;
  unsigned family;
  unsigned first_model;
  unsigned last_model;
  std::string_view cpu;
};

constexpr std::string_view intel = "GenuineIntel";
constexpr std::string_view amd = "AuthenticAMD";

/// perf.data has no feature flags, only the model number. These are the CPUs of servers and
/// recent workstations; the first match counts.
constexpr auto x86_models = std::to_array<X86Models>({
    {intel, 6, 0x3f, 0x3f, "haswell"},        {intel, 6, 0x4f, 0x4f, "broadwell"},
    {intel, 6, 0x55, 0x55, "skylake-avx512"}, {intel, 6, 0x56, 0x56, "broadwell"},
    {intel, 6, 0x6a, 0x6c, "icelake-server"}, {intel, 6, 0x8f, 0x8f, "sapphirerapids"},
    {intel, 6, 0x97, 0x9a, "alderlake"},      {intel, 6, 0xaa, 0xac, "meteorlake"},
    {intel, 6, 0xad, 0xae, "graniterapids"},  {intel, 6, 0xaf, 0xaf, "sierraforest"},
    {intel, 6, 0xb6, 0xb6, "grandridge"},     {intel, 6, 0xb7, 0xba, "raptorlake"},
    {intel, 6, 0xbd, 0xbd, "lunarlake"},      {intel, 6, 0xbf, 0xbf, "raptorlake"},
    {intel, 6, 0xc5, 0xc5, "arrowlake"},      {intel, 6, 0xc6, 0xc6, "arrowlake-s"},
    {intel, 6, 0xcf, 0xcf, "emeraldrapids"},  {intel, 6, 0xdd, 0xdd, "clearwaterforest"},
    {amd, 0x17, 0x00, 0x2f, "znver1"},        {amd, 0x17, 0x30, 0xff, "znver2"},
    {amd, 0x19, 0x10, 0x1f, "znver4"},        {amd, 0x19, 0x00, 0x5f, "znver3"},
    {amd, 0x19, 0x60, 0xff, "znver4"},        {amd, 0x1a, 0x00, 0x4f, "znver5"},
    {amd, 0x1a, 0x60, 0x77, "znver5"},
});

/// From "GenuineIntel,6,85,4": vendor, family, model and stepping.
std::string x86_cpu(const std::string& cpu_id) {
  const std::vector<std::string_view> parts = split(cpu_id, ',');
  if (parts.size() < 3) return "";
  const std::uint64_t model = leading_number(parts[2]).value_or(0);
  const auto found = std::ranges::find_if(x86_models, [&](const X86Models& models) {
    return models.vendor == parts[0] && models.family == leading_number(parts[1]) &&
           models.first_model <= model && model <= models.last_model;
  });
  return found == x86_models.end() ? "" : std::string(found->cpu);
}

/// From the main id register, "0x00000000410fd0c0".
std::string aarch64_cpuinfo(std::string_view cpu_id) {
  const auto id = cpu_id.starts_with("0x") ? leading_number(cpu_id.substr(2), 16) : std::nullopt;
  if (!id) return "";
  return fmt::format("processor\t: 0\nCPU implementer\t: {:#04x}\nCPU part\t: {:#05x}\n", *id >> 24 & 0xff,
                     *id >> 4 & 0xfff);
}

/// Virtual machines give many CPUs one description, so the model number must agree too.
bool is_same_cpu(const PerfFacts& facts, const experiment::Host& here) {
  const auto has = [&](std::string_view key, std::string_view value) {
    return here.cpuinfo.find(fmt::format("{}\t: {}\n", key, value)) != std::string::npos;
  };
  const std::vector<std::string_view> id = split(facts.cpu_id, ',');
  return id.size() >= 3 && has("model name", facts.cpu_description) && has("cpu family", id[1]) &&
         has("model\t", id[2]);
}

}  // namespace

experiment::Host recorded_host(const PerfFacts& facts, Architecture architecture,
                               const std::string& host_cpu) {
  const experiment::Host here = sample::describe_host();
  experiment::Host host{.name = facts.host_name, .architecture = architecture};
  if (architecture == here.architecture && (facts.host_name == here.name || is_same_cpu(facts, here))) {
    host.cpu = host_cpu;
    host.cpuinfo = here.cpuinfo;
    host.vector_bits = here.vector_bits;
    host.data_cache_bytes = here.data_cache_bytes;
    host.data_cache_sharing = here.data_cache_sharing;
    if (facts.online_cpus == here.logical_cpus) host.physical_cores = here.physical_cores;
  } else if (architecture == Architecture::x86_64) {
    host.cpu = x86_cpu(facts.cpu_id);
  } else {
    host.cpuinfo = aarch64_cpuinfo(facts.cpu_id);
  }
  host.kernel = facts.kernel;
  host.logical_cpus = facts.online_cpus;
  return host;
}

}  // namespace loopglass::import
