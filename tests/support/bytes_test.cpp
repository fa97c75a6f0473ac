#include "support/bytes.h"

#include <gtest/gtest.h>

#include <limits>

#include "support/error.h"

namespace loopglass {
namespace {

TEST(Bytes, NumbersSurviveARoundTrip) {
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t value : {0L, 63L, 64L, -64L, -65L, 1L << 40, Limits::max(), Limits::min()}) {
    ByteWriter writer;
    writer.sleb128(value);
    writer.uleb128(static_cast<std::uint64_t>(value));
    ByteReader reader(writer.bytes(), "input");
    EXPECT_EQ(reader.sleb128(), value);
    EXPECT_EQ(reader.uleb128(), static_cast<std::uint64_t>(value));
    EXPECT_TRUE(reader.at_end());
  }
}

TEST(Bytes, ReadsTheEncodingOfDwarf) {
  ByteReader reader(bytes_of("\xe5\x8e\x26\xc0\xbb\x78"), "input");
  EXPECT_EQ(reader.uleb128(), 624485U);
  EXPECT_EQ(reader.sleb128(), -123456);
}

TEST(Bytes, ReadingPastTheEndThrows) {
  EXPECT_THROW(ByteReader(bytes_of("abc"), "input").read<std::uint32_t>(), Error);
  EXPECT_THROW(ByteReader(bytes_of("abc"), "input").c_string(), Error);
  EXPECT_THROW(ByteReader(bytes_of("\x7f"), "input").count(), Error);
}

}  // namespace
}  // namespace loopglass
