#include "kernel.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/error.h"

namespace loopglass::quality {
namespace {

/// By DWARF number.
constexpr std::array<std::string_view, 16> register_names = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi",
                                                             "rbp", "rsp", "r8",  "r9",  "r10", "r11",
                                                             "r12", "r13", "r14", "r15"};
constexpr std::size_t rsp = 7;
constexpr std::uint64_t stack_top = 0x7ffd'0000'0000;

}  // namespace

Kernel::Kernel(std::string_view assembly, Architecture architecture)
    : tools_(architecture == Architecture::x86_64 ? "x86_64-linux-gnu-" : "aarch64-linux-gnu-"),
      module_(scratch_.build(
          tools_ + "gcc -c", "kernel.s",
          fmt::format(".type kernel, %function\nkernel:\n{}\n.size kernel, .-kernel\n", assembly))),
      symbols_(scratch_.shell(tools_ + "nm kernel")),
      decoder_(isa::make_decoder(architecture)),
      cpu_(architecture, architecture == Architecture::x86_64 ? "skylake-avx512" : "neoverse-v2"),
      flow_(flow::recover_flow(module_, module_.functions().front(), *decoder_)) {}

LinkAddress Kernel::address_of(std::string_view label) const {
  constexpr std::size_t digits = 16;
  const std::size_t end = symbols_.find(fmt::format(" t {}\n", label));
  if (end == std::string::npos) fail("No label {}", label);
  return module_.functions().front().entry + std::stoull(symbols_.substr(end - digits, digits), nullptr, 16);
}

flow::LoopId Kernel::loop_at(std::string_view label) const {
  return flow_.forest.innermost_loop_of[block_at(label)].value();
}

void Kernel::sample(std::string_view label, double samples) {
  samples_.resize(flow_.graph.blocks.size());
  samples_[block_at(label)] = samples;
}

void Kernel::count(std::string_view label, std::uint64_t runs) {
  counts_.resize(flow_.graph.blocks.size());
  counts_[block_at(label)] = runs;
}

void Kernel::snapshot(std::string_view label,
                      std::initializer_list<std::pair<std::string_view, std::uint64_t>> registers,
                      std::initializer_list<std::uint64_t> stack, std::uint32_t thread) {
  RegisterState& state = states_.emplace_back();
  state.registers[rsp] = stack_top;
  for (const auto& [name, value] : registers)
    state.registers.at(std::ranges::find(register_names, name) - register_names.begin()) = value;
  state.stack.resize(stack.size() * sizeof(std::uint64_t));
  if (!state.stack.empty()) std::memcpy(state.stack.data(), stack.begin(), state.stack.size());
  snapshots_.push_back({address_of(label), thread, &state});
}

Quality quality_of(const std::string& body) {
  return Kernel("nop; top: " + body + "; dec %r15; jne top; ret").quality();
}

}  // namespace loopglass::quality
