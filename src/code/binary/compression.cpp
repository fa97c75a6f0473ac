#include "code/binary/compression.h"

#include <endian.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "support/error.h"

namespace loopglass::binary {
namespace {

constexpr std::uint32_t zstd_type = 2;  // ELFCOMPRESS_ZSTD, which older C libraries lack.
/// Debug information shrinks 3 to 30 times. A size far beyond that is damage, and must not be allocated.
constexpr std::size_t largest_ratio = 1024;

Buffer expand(std::uint32_t type, Bytes stream, std::size_t size, std::string_view name) {
  if (size / largest_ratio > stream.size()) fail("its section {} has an impossible size", name);
  Buffer content(size);
  uLongf written = size;
  const bool is_whole =
      type == zstd_type
          ? ZSTD_decompress(content.data(), size, stream.data(), stream.size()) == size
          : uncompress(content.data(), &written, stream.data(), stream.size()) == Z_OK && written == size;
  if (!is_whole) fail("its section {} cannot be decompressed", name);
  return content;
}

}  // namespace

std::optional<Buffer> decompress(const Section& section) {
  ByteReader reader(section.bytes, section.name);
  if ((section.header.sh_flags & SHF_COMPRESSED) != 0) {
    const auto header = reader.read<Elf64_Chdr>();
    return expand(header.ch_type, reader.take(reader.remaining()), header.ch_size, section.name);
  }
  if (!section.name.starts_with(".zdebug") || text_of(reader.take(4)) != "ZLIB") return std::nullopt;
  const std::uint64_t size = be64toh(reader.read<std::uint64_t>());
  return expand(ELFCOMPRESS_ZLIB, reader.take(reader.remaining()), size, section.name);
}

Buffer decompress_xz(Bytes stream) {
  for (std::size_t ratio = 8; ratio <= largest_ratio; ratio *= 2) {
    Buffer content(ratio * stream.size());
    std::uint64_t memory_limit_bytes = 1 << 28;
    std::size_t read = 0;
    std::size_t written = 0;
    const lzma_ret result =
        lzma_stream_buffer_decode(&memory_limit_bytes, 0, nullptr, stream.data(), &read, stream.size(),
                                  content.data(), &written, content.size());
    content.resize(written);
    if (result == LZMA_OK) return content;
    if (result != LZMA_BUF_ERROR) break;
  }
  fail("an xz stream cannot be decompressed");
}

}  // namespace loopglass::binary
