#include "collect/import/perf_stream.h"

#include <linux/perf_event.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "support/error.h"

namespace loopglass::import {
namespace {

using Take = std::function<void(std::uint32_t, Bytes)>;

constexpr std::size_t most_held_bytes = std::size_t{1} << 30;
constexpr std::uint64_t largest_compression_ratio = 2000;

/// Empty if the record's end is not there.
Bytes next_record(ByteReader& reader) {
  if (reader.remaining() < sizeof(perf_event_header)) return {};
  const auto header = ByteReader(reader).read<perf_event_header>();
  if (header.size < sizeof header) reader.reject("a record is shorter than its header");
  return header.size <= reader.remaining() ? reader.take(header.size) : Bytes{};
}

std::uint32_t type_of(Bytes record) { return ByteReader(record, "A record").read<std::uint32_t>(); }

/// All the compressed records of a file are one zstd stream, and a record inside may span two of them.
class Decompressor {
 public:
  explicit Decompressor(std::string_view name) : name_(name) {}

  void feed(Bytes compressed, const Take& take) {
    if (!stream_) stream_.reset(ZSTD_createDStream());
    allowed_bytes_ += compressed.size() * largest_compression_ratio;
    ZSTD_inBuffer input{compressed.data(), compressed.size(), 0};
    for (bool filled = true; filled || input.pos < input.size;) {
      ZSTD_outBuffer output{buffer_.data(), buffer_.size(), pending_bytes_};
      if (ZSTD_isError(ZSTD_decompressStream(stream_.get(), &output, &input)))
        fail("{} has a compressed record that is damaged.", name_);
      if (output.pos - pending_bytes_ > allowed_bytes_)
        fail("{} expands more than {} times, which is the limit.", name_, largest_compression_ratio);
      allowed_bytes_ -= output.pos - pending_bytes_;
      filled = output.pos == output.size;
      ByteReader reader(Bytes(buffer_).first(output.pos), name_);
      for (Bytes record; !(record = next_record(reader)).empty();) take(type_of(record), record);
      pending_bytes_ = reader.remaining();
      std::memmove(buffer_.data(), buffer_.data() + reader.offset(), pending_bytes_);
    }
  }

 private:
  std::string_view name_;
  std::unique_ptr<ZSTD_DStream, std::size_t (*)(ZSTD_DStream*)> stream_{nullptr, ZSTD_freeDStream};
  std::vector<std::uint8_t> buffer_ =
      std::vector<std::uint8_t>(std::size_t{128} << 10);  // Two largest records.
  std::size_t pending_bytes_ = 0;
  std::uint64_t allowed_bytes_ = 0;
};

}  // namespace

void for_each_record(Bytes data, std::string_view name, const Take& take) {
  Decompressor decompressor(name);
  for (ByteReader reader(data, name); !reader.at_end();) {
    const Bytes record = next_record(reader);
    if (record.empty()) fail("{} is cut short.", name);
    ByteReader body(record.subspan(sizeof(perf_event_header)), name);
    switch (const std::uint32_t type = type_of(record)) {
      case perf_record::compressed: decompressor.feed(body.take(body.remaining()), take); break;
      case perf_record::compressed_padded:
        decompressor.feed(body.take(body.read<std::uint64_t>()), take);
        break;
      // These two are followed by data that their size leaves out.
      case perf_record::tracing_data: reader.take(body.read<std::uint32_t>()); break;
      case perf_record::aux_trace: reader.take(body.read<std::uint64_t>()); break;
      default: take(type, record);
    }
  }
}

void RoundSorter::add(std::uint64_t time_ns, Bytes record) {
  held_.push_back({time_ns, {record.begin(), record.end()}});
  newest_ns_ = std::max(newest_ns_, time_ns);
  held_bytes_ += sizeof(Held) + record.size();
  if (held_bytes_ <= most_held_bytes) return;
  has_overflowed_ = true;
  finish();
}

void RoundSorter::end_round() {
  if (newest_ns_ == newest_of_last_round_ns_) return;
  release_until(newest_of_last_round_ns_);
  newest_of_last_round_ns_ = newest_ns_;
}

void RoundSorter::release_until(std::uint64_t time_ns) {
  std::vector<Held> due = std::exchange(held_, {});
  std::ranges::stable_sort(due, {}, &Held::time_ns);
  held_bytes_ = 0;
  for (Held& record : due) {
    if (record.time_ns <= time_ns) {
      take_(record.bytes);
    } else {
      held_bytes_ += sizeof(Held) + record.bytes.size();
      held_.push_back(std::move(record));
    }
  }
}

}  // namespace loopglass::import
