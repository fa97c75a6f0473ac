#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "code/isa/decoder.h"

namespace loopglass::isa {
namespace {

/// What the code that uses instructions takes for granted.
bool is_consistent(const Instruction& instruction) {
  if (instruction.access && (instruction.access->size_bytes == 0 || instruction.access->scale == 0))
    return false;
  if (instruction.candidacy == Candidacy::always &&
      (instruction.width_bits == 0 || instruction.element_bits == 0))
    return false;
  if (instruction.flops > 0 && instruction.domain != Domain::floating) return false;
  for (const Assignment& assignment : instruction.assignments()) {
    const bool is_written = assignment.destination == no_register
                                ? instruction.access && instruction.access->stores
                                : instruction.writes.contains(assignment.destination);
    if (!is_written || assignment.bits == 0 || assignment.bits > 64) return false;
  }
  return true;
}

void expect_consistent_instructions(Architecture architecture, std::initializer_list<std::uint8_t> prefixes) {
  const auto decoder = make_decoder(architecture);
  std::mt19937 random(1);
  std::size_t decoded = 0;
  constexpr std::size_t tries = 100'000;
  for (std::size_t attempt = 0; attempt < tries; ++attempt) {
    std::vector<std::uint8_t> bytes(1 + random() % 15);
    for (std::uint8_t& byte : bytes) byte = random();
    if (const std::size_t choice = random() % (prefixes.size() + 1); choice < prefixes.size())
      bytes[0] = prefixes.begin()[choice];
    const auto instruction = decoder->decode(bytes, {random()});
    if (!instruction) continue;
    ++decoded;
    ASSERT_LE(instruction->bytes.size(), bytes.size());
    EXPECT_TRUE(is_consistent(*instruction)) << decoder->text(*instruction);
  }
  EXPECT_GT(decoded, tries / 10);
  EXPECT_FALSE(decoder->decode({}, {}));
}

TEST(RandomBytes, DecodeToConsistentX86InstructionsOrToNone) {
  expect_consistent_instructions(Architecture::x86_64, {0x0f, 0x66, 0xc4, 0xc5, 0x62});
}

TEST(RandomBytes, DecodeToConsistentAarch64InstructionsOrToNone) {
  expect_consistent_instructions(Architecture::aarch64, {});
}

}  // namespace
}  // namespace loopglass::isa
