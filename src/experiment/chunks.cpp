#include "experiment/chunks.h"

#include <zstd.h>

#include <algorithm>
#include <cstddef>

#include "experiment/checksum.h"
#include "experiment/experiment.h"
#include "experiment/limits.h"

namespace loopglass::experiment {
namespace {

constexpr std::string_view file_magic = "LOOPGLAS";
constexpr std::size_t file_header_bytes = file_magic.size() + 2 * sizeof(std::uint32_t);
constexpr std::string_view chunk_marker = "\xc1LGc";
constexpr int compression_level = 3;

struct [[gnu::packed]] ChunkHeader {
  std::uint64_t checksum;  // Of the fields below, then of the stored bytes.
  ChunkKind kind;
  std::uint32_t stored_size;
  std::uint32_t content_size;  // Equal to stored_size if the content is not compressed.
};

std::uint64_t checksum_of(const ChunkHeader& header, Bytes stored) {
  const Bytes fields(reinterpret_cast<const std::uint8_t*>(&header), sizeof header);
  return checksum(stored, checksum(fields.subspan(offsetof(ChunkHeader, kind))));
}

/// The version is followed by its complement, so that damage is not mistaken for a newer format.
std::optional<std::uint32_t> version_of(Bytes file) {
  if (file.size() < file_header_bytes || !text_of(file).starts_with(file_magic)) return std::nullopt;
  ByteReader reader(file.subspan(file_magic.size()), "The version");
  const auto version = reader.read<std::uint32_t>();
  if (reader.read<std::uint32_t>() != ~version) return std::nullopt;
  return version;
}

}  // namespace

ChunkWriter::ChunkWriter() : compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  output_.append(bytes_of(file_magic));
  output_.write(std::uint32_t{format_version});
  output_.write(~std::uint32_t{format_version});
}

void ChunkWriter::add(ChunkKind kind, Bytes content) {
  compressed_.resize(ZSTD_compressBound(content.size()));
  const std::size_t size = ZSTD_compressCCtx(compressor_.get(), compressed_.data(), compressed_.size(),
                                             content.data(), content.size(), compression_level);
  const Bytes stored =
      !ZSTD_isError(size) && size < content.size() ? Bytes(compressed_).first(size) : content;
  ChunkHeader header{0, kind, static_cast<std::uint32_t>(stored.size()),
                     static_cast<std::uint32_t>(content.size())};
  header.checksum = checksum_of(header, stored);
  output_.append(bytes_of(chunk_marker));
  output_.write(header);
  output_.append(stored);
}

ChunkReader::ChunkReader(Bytes file, std::string name)
    : file_(file), name_(std::move(name)), decompressor_(nullptr, ZSTD_freeDCtx) {
  const std::optional<std::uint32_t> version = version_of(file);
  if (version && *version > format_version)
    throw NewerFormat(
        fmt::format("{} is in format {}, from a newer loopglass; this one reads up to format {}. "
                    "Install the newer version to read it.",
                    name_, *version, format_version));
  if (version) offset_ = file_header_bytes;
}

std::optional<Chunk> ChunkReader::chunk_at(std::size_t offset) const {
  ByteReader reader(file_.subspan(offset), name_);
  if (reader.remaining() < chunk_marker.size() + sizeof(ChunkHeader)) return std::nullopt;
  if (text_of(reader.take(chunk_marker.size())) != chunk_marker) return std::nullopt;
  const auto header = reader.read<ChunkHeader>();
  if (header.stored_size > std::min(reader.remaining(), limits::chunk_bytes)) return std::nullopt;
  const Bytes stored = reader.take(header.stored_size);
  if (checksum_of(header, stored) != header.checksum) return std::nullopt;
  return Chunk{header.kind, offset, header.content_size, stored};
}

std::optional<Chunk> ChunkReader::next() {
  const std::size_t start = offset_;
  std::optional<Chunk> chunk;
  while (offset_ < file_.size() && !(chunk = chunk_at(offset_))) {
    const bool give_up = ++bad_chunks_ > limits::bad_chunks;
    offset_ = give_up ? file_.size() : std::min(text_of(file_).find(chunk_marker, offset_ + 1), file_.size());
  }
  if (offset_ != start) gaps_.emplace_back(start, offset_);
  if (!chunk) return std::nullopt;
  chunk->follows_damage = offset_ != start;
  offset_ += chunk_marker.size() + sizeof(ChunkHeader) + chunk->stored.size();
  return chunk;
}

ByteReader ChunkReader::content(const Chunk& chunk) {
  if (chunk.content_size == chunk.stored.size()) return {chunk.stored, name_};
  if (chunk.content_size > limits::chunk_bytes)
    fail("{} has a chunk of {} bytes; the limit is {}.", name_, chunk.content_size, limits::chunk_bytes);
  if (!decompressor_) decompressor_.reset(ZSTD_createDCtx());
  if (content_.size() < chunk.content_size) content_.resize(chunk.content_size);
  const std::size_t size = ZSTD_decompressDCtx(decompressor_.get(), content_.data(), chunk.content_size,
                                               chunk.stored.data(), chunk.stored.size());
  if (size != chunk.content_size)
    fail("{} has a chunk at byte {} that does not decompress.", name_, chunk.offset);
  return {Bytes(content_).first(size), name_};
}

std::vector<std::string> ChunkReader::damage() const {
  std::vector<std::string> sentences;
  std::span inner(gaps_);
  const bool bad_end = !inner.empty() && inner.back().second == file_.size();
  if (bad_end) inner = inner.first(inner.size() - 1);
  if (!inner.empty()) {
    const std::string more =
        inner.size() == 1 ? "" : fmt::format(" and in {} later places", inner.size() - 1);
    sentences.push_back(fmt::format("{} is damaged from byte {} to {}{}; what was stored there is left out.",
                                    name_, inner.front().first, inner.front().second, more));
  }
  if (bad_end)
    sentences.push_back(fmt::format("{} is cut short or damaged from byte {} on; its end is left out.", name_,
                                    gaps_.back().first));
  return sentences;
}

}  // namespace loopglass::experiment
