#include "support/bytes.h"

#include "support/error.h"

namespace loopglass {

void ByteReader::seek(std::size_t offset) {
  if (offset > bytes_.size()) reject("an offset points past its end");
  offset_ = offset;
}

std::uint64_t ByteReader::long_uleb128() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = read<std::uint8_t>();
    value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  reject("a number is too long");
}

std::int64_t ByteReader::sleb128() {
  const std::size_t start = offset_;
  std::uint64_t value = long_uleb128();
  const std::size_t bits = 7 * (offset_ - start);
  if (bits < 64 && (value >> (bits - 1)) != 0) value |= ~std::uint64_t{0} << bits;
  return static_cast<std::int64_t>(value);
}

std::size_t ByteReader::count() {
  const std::uint64_t items = uleb128();
  if (items > remaining()) reject("a count exceeds what follows it");
  return items;
}

std::string_view ByteReader::c_string() {
  const std::string_view rest = text_of(bytes_.subspan(offset_));
  const std::size_t length = rest.find('\0');
  if (length == std::string_view::npos) reject("a string has no end");
  offset_ += length + 1;
  return rest.substr(0, length);
}

void ByteReader::reject(std::string_view reason) const {
  fail("{} is damaged at byte {}: {}.", what_, offset_, reason);
}

void ByteWriter::uleb128(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<std::uint8_t>(value | 0x80));
  bytes_.push_back(static_cast<std::uint8_t>(value));
}

void ByteWriter::sleb128(std::int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7)
    bytes_.push_back(static_cast<std::uint8_t>(value | 0x80));
  bytes_.push_back(static_cast<std::uint8_t>(value & 0x7f));
}

void ByteWriter::text(std::string_view text) {
  uleb128(text.size());
  append(bytes_of(text));
}

}  // namespace loopglass
