#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace loopglass {

using Bytes = std::span<const std::uint8_t>;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reads little-endian data, and throws Error rather than leave its bytes.
class ByteReader {
 public:
  /// `what` names the input in errors, and must outlive the reader.
  ByteReader(Bytes bytes, std::string_view what) : bytes_(bytes), what_(what) {}

  std::size_t offset() const { return offset_; }
  std::size_t remaining() const { return bytes_.size() - offset_; }
  bool at_end() const { return remaining() == 0; }
  void seek(std::size_t offset);

  Bytes take(std::size_t count) {
    if (count > remaining()) reject("it ends too early");
    offset_ += count;
    return bytes_.subspan(offset_ - count, count);
  }

  template <class T>
  T read() {
    static_assert(std::is_trivially_copyable_v<T>);
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::uint64_t uleb128() {
    if (!at_end() && bytes_[offset_] < 0x80) return bytes_[offset_++];
    return long_uleb128();
  }
  std::int64_t sleb128();
  /// A number of items that each take at least one byte, so that damage cannot ask for huge memory.
  std::size_t count();
  /// Text after its length, as ByteWriter::text writes it.
  std::string_view text() { return text_of(take(uleb128())); }
  std::string_view c_string();

  [[noreturn]] void reject(std::string_view reason) const;

 private:
  std::uint64_t long_uleb128();

  Bytes bytes_;
  std::string_view what_;
  std::size_t offset_ = 0;
};

/// Builds what ByteReader reads.
class ByteWriter {
 public:
  void append(Bytes bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

  template <class T>
  void write(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.resize(bytes_.size() + sizeof value);
    std::memcpy(&bytes_[bytes_.size() - sizeof value], &value, sizeof value);
  }

  void uleb128(std::uint64_t value);
  void sleb128(std::int64_t value);
  void text(std::string_view text);

  Bytes bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size(); }
  void clear() { bytes_.clear(); }

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace loopglass
