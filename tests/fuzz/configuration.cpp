#include "fuzzer.h"
#include "maqao/oneview.h"

using namespace loopglass;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const testing::MemoryFile file({data, size});
  const maqao::OneviewJob job = maqao::parse_oneview({"-c=" + file.path()});
  testing::require(!job.program.empty() || !job.inputs.empty() || !job.folder.empty());
  return 0;
} catch (const Error&) {
  return 0;
}
