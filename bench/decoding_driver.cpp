// Prints, for one binary: its instructions, the CPU seconds to decode them, and those to decode them and find
// the loops. bench/decoding.py runs it.
#include <fmt/core.h>

#include <ctime>

#include "code/flow/function_flow.h"

using namespace loopglass;

namespace {

template <class Work>
double cpu_seconds(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

std::size_t decode_all(const binary::Module& module, const isa::Decoder& decoder) {
  std::size_t count = 0;
  for (const binary::Function& function : module.functions()) {
    for (const AddressRange& range : function.ranges) {
      for (LinkAddress address = range.begin; address < range.end; ++count) {
        const auto instruction = decoder.decode(module.bytes_at(address), address);
        address = instruction ? instruction->end() : address + decoder.convention().instruction_alignment;
      }
    }
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: decoding_driver BINARY\n");
    return 2;
  }
  const binary::Module module(argv[1]);
  const auto decoder = isa::make_decoder(module.architecture());
  std::size_t instructions = 0;
  const double decoding_s = cpu_seconds([&] { instructions = decode_all(module, *decoder); });
  const double flow_s = cpu_seconds([&] {
    for (const binary::Function& function : module.functions())
      flow::recover_flow(module, function, *decoder);
  });
  fmt::print("{} {} {}\n", instructions, decoding_s, flow_s);
}
