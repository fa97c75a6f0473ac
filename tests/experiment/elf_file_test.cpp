#include "experiment/elf_file.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <chrono>

#include "harness/scratch.h"
#include "support/files.h"
#include "support/text.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;

std::uint64_t bytes_read() {
  return leading_number(read_file("/proc/self/io").substr(sizeof "rchar:")).value();
}

TEST(ElfFile, NamesALargeBuildWithNoIdWithoutReadingIt) {
  const testing::Scratch scratch;
  const fs::path path =
      scratch.build("gcc -Wl,--build-id=none", "big.c", "char big[8 << 20] = {1}; int main() {}");
  const OpenFile file = OpenFile::open(path).value();
  const std::uint64_t before = bytes_read();
  const std::string key = ElfFile(file).key();
  EXPECT_LT(bytes_read() - before, 32U << 10);
  EXPECT_TRUE(ElfFile(file).has_key(key));
  EXPECT_TRUE(ElfFile(file).has_key(fmt::format("hash-{:016x}", file.hash().value())));

  fs::last_write_time(path, fs::last_write_time(path) + std::chrono::seconds(1));
  const OpenFile rebuilt = OpenFile::open(path).value();
  EXPECT_FALSE(ElfFile(rebuilt).has_key(key));
}

}  // namespace
}  // namespace loopglass::experiment
