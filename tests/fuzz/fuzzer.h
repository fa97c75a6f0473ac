#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <string>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/files.h"

/// libFuzzer calls it with each input. Throwing Error is a clean refusal, which the fuzzers catch.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace loopglass::testing {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// For the readers that take a path.
class MemoryFile {
 public:
  explicit MemoryFile(Bytes content) : file_(::memfd_create("input", 0)) {
    require(write_all(file_.get(), content));
  }
  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  Descriptor file_;
};

}  // namespace loopglass::testing
