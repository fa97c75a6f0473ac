#include "code/flow/function_flow.h"
#include "fuzzer.h"

using namespace loopglass;

// The input is a module that a report meets: its unwind tables, exception tables and jump tables are all
// read.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const testing::MemoryFile file({data, size});
  const binary::Module module(file.path());
  const std::unique_ptr<isa::Decoder> decoder = isa::make_decoder(module.architecture());
  for (const binary::Function& function : module.functions()) flow::recover_flow(module, function, *decoder);
  return 0;
} catch (const Error&) {
  return 0;
}
