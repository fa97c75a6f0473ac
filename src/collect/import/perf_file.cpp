#include "collect/import/perf_file.h"

#include <linux/perf_event.h>

#include <algorithm>

#include "collect/import/perf_stream.h"
#include "support/build_id.h"
#include "support/error.h"

namespace loopglass::import {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr std::string_view magic = "PERFILE2";
constexpr uint64_t piped_header_bytes = 16;
constexpr std::size_t most_events = 255;

/// The numbers of perf's optional header sections.
namespace feature {
constexpr uint64_t build_ids = 2;
constexpr uint64_t host_name = 3;
constexpr uint64_t kernel = 4;
constexpr uint64_t architecture = 6;
constexpr uint64_t cpu_count = 7;
constexpr uint64_t cpu_description = 8;
constexpr uint64_t cpu_id = 9;
constexpr uint64_t command_line = 11;
constexpr uint64_t event_names = 12;
constexpr uint64_t data_in_folder = 24;
}  // namespace feature

struct Section {
  uint64_t offset;
  uint64_t size;
};

/// As much of it as the file has.
Bytes part_of(Bytes file, Section section) {
  const Bytes rest = file.subspan(std::min<uint64_t>(section.offset, file.size()));
  return rest.first(std::min<uint64_t>(section.size, rest.size()));
}

std::string padded_string(ByteReader& reader) {
  const std::string_view text = text_of(reader.take(reader.read<uint32_t>()));
  return std::string(text.substr(0, text.find('\0')));
}

void read_build_ids(ByteReader records, std::map<std::string, std::string>& ids) {
  constexpr std::size_t longest_id_bytes = 20;
  constexpr unsigned has_size = 1U << 15;
  while (!records.at_end()) {
    const auto header = records.read<perf_event_header>();
    ByteReader record(records.take(header.size - sizeof header), "A build id");
    record.read<uint32_t>();  // The machine's process id, for guests.
    const Bytes field = record.take(longest_id_bytes + 4);
    std::size_t size = std::min<std::size_t>(field[longest_id_bytes], longest_id_bytes);
    if ((header.misc & has_size) == 0) {
      // Older versions pad a shorter id with zeros.
      for (size = longest_id_bytes; size > 8 && text_of(field.subspan(size - 4, 4)) == std::string(4, '\0');)
        size -= 4;
    }
    ids[std::string(record.c_string())] = in_hex(field.first(size));
  }
}

void read_event_names(ByteReader& content, std::vector<PerfEvent>& events) {
  const auto count = content.read<uint32_t>();
  const auto attribute_bytes = content.read<uint32_t>();
  for (std::size_t i = 0; i < std::min<std::size_t>(count, events.size()); ++i) {
    content.take(attribute_bytes);
    const auto ids = content.read<uint32_t>();
    events[i].name = padded_string(content);
    content.take(ids * sizeof(uint64_t));
  }
}

Architecture architecture_named(const std::string& name, const std::string& file) {
  if (name.empty()) return host_architecture;
  if (name == "x86_64") return Architecture::x86_64;
  if (name == "aarch64" || name == "arm64") return Architecture::aarch64;
  fail("{} was recorded on {}; loopglass knows x86-64 and AArch64.", file, name);
}

}  // namespace

PerfFile::PerfFile(Bytes bytes, std::string name, std::vector<Bytes> parts)
    : bytes_(bytes), name_(std::move(name)), parts_(std::move(parts)) {
  if (!text_of(bytes).starts_with(magic))
    fail("{} is not a file that `perf record` wrote on a little-endian machine.", name_);
  ByteReader header(bytes, name_);
  header.take(magic.size());
  if (header.read<uint64_t>() == piped_header_bytes)
    read_piped_header();
  else
    read_seekable_header(header);
  if (events_.empty()) fail("{} describes no event: it is damaged, or perf never started.", name_);
  const Architecture architecture = architecture_named(facts_.architecture, name_);
  for (PerfEvent& event : events_) event.layout.architecture = architecture;
}

void PerfFile::read_seekable_header(ByteReader& header) {
  const auto entry_bytes = header.read<uint64_t>();
  ByteReader entries(part_of(bytes_, header.read<Section>()), name_);
  const auto data = header.read<Section>();
  header.read<Section>();  // No longer used.
  const auto features = header.read<uint64_t>();

  if (entry_bytes < sizeof(Section) + PERF_ATTR_SIZE_VER0) header.reject("its events are too short");
  while (!entries.at_end()) {
    const Bytes attributes = entries.take(entry_bytes - sizeof(Section));
    add_event(attributes, {part_of(bytes_, entries.read<Section>()), name_});
  }

  // perf fills in the size, and adds the features, when it ends.
  data_ = part_of(bytes_, {data.offset, data.size == 0 ? bytes_.size() : data.size});
  is_finished_ = data.size != 0 && data_.size() == data.size;
  if (!is_finished_) return;
  if ((features >> feature::data_in_folder & 1) != 0 && parts_.empty())
    fail("{} is only a part of what `perf record --threads` wrote. Give the folder that holds it.", name_);
  ByteReader sections(bytes_.subspan(data.offset + data.size), name_);
  for (uint64_t number = 0; number < 64 && sections.remaining() >= sizeof(Section); ++number)
    if ((features >> number & 1) != 0)
      read_feature(number, {part_of(bytes_, sections.read<Section>()), name_});
}

void PerfFile::read_piped_header() {
  data_ = bytes_.subspan(piped_header_bytes);
  try {
    for_each_record(data_, name_, [&](uint32_t type, Bytes record) {
      ByteReader body(record.subspan(sizeof(perf_event_header)), name_);
      if (type == perf_record::attributes) {
        const uint64_t type_and_size = ByteReader(body).read<uint64_t>();
        const Bytes attributes = body.take(type_and_size >> 32);
        add_event(attributes, body);
      } else if (type == perf_record::feature) {
        const auto number = body.read<uint64_t>();
        read_feature(number, body);
      } else if (type == perf_record::build_id) {
        read_feature(feature::build_ids, {record, name_});
      }
    });
  } catch (const Error&) {
    is_finished_ = false;
  }
}

void PerfFile::add_event(Bytes attributes, ByteReader ids) {
  if (events_.size() == most_events)
    fail("{} has more than {} events, which is the limit.", name_, most_events);
  perf_event_attr attr{};
  std::copy_n(attributes.begin(), std::min(attributes.size(), sizeof attr),
              reinterpret_cast<std::uint8_t*>(&attr));
  while (!ids.at_end()) event_by_id_[ids.read<uint64_t>()] = events_.size();
  events_.push_back({.name = fmt::format("event-{}-{:#x}", +attr.type, +attr.config),
                     .type = attr.type,
                     .config = attr.config,
                     .period = attr.freq ? 0 : attr.sample_period,
                     .frequency_hz = attr.freq ? attr.sample_freq : 0,
                     .excludes_kernel = attr.exclude_kernel != 0,
                     .layout = {.sample_type = attr.sample_type,
                                .read_format = attr.read_format,
                                .sample_regs_user = attr.sample_regs_user,
                                .sample_id_all = attr.sample_id_all != 0}});
}

void PerfFile::read_feature(uint64_t number, ByteReader content) try {
  switch (number) {
    case feature::build_ids: read_build_ids(content, facts_.build_ids); break;
    case feature::host_name: facts_.host_name = padded_string(content); break;
    case feature::kernel: facts_.kernel = padded_string(content); break;
    case feature::architecture: facts_.architecture = padded_string(content); break;
    case feature::cpu_count: facts_.online_cpus = content.read<uint64_t>() >> 32; break;
    case feature::cpu_description: facts_.cpu_description = padded_string(content); break;
    case feature::cpu_id: facts_.cpu_id = padded_string(content); break;
    case feature::event_names: read_event_names(content, events_); break;
    case feature::command_line:
      for (auto left = content.read<uint32_t>(); left > 0; --left)
        facts_.command_line.push_back(padded_string(content));
      break;
    default: break;
  }
} catch (const Error&) {
  is_finished_ = false;
}

/// perf makes sure that the id is at the same place in the records of all events.
std::size_t PerfFile::event_of(Bytes record) const {
  if (events_.size() == 1) return 0;
  const auto found = event_by_id_.find(sample::perf_stamp(record, events_.front().layout).event_id);
  return found == event_by_id_.end() ? 0 : found->second;
}

std::optional<std::string> PerfFile::for_each_observation(const Visitor& visit) const {
  std::optional<std::string> damage;
  if (!is_finished_)
    damage = fmt::format("{} is incomplete: perf was stopped, or the file was cut short.", name_);
  const auto note_damage = [&](const Error& error) { damage = damage.value_or(error.what()); };

  RoundSorter sorter([&](Bytes record) {
    const std::size_t event = event_of(record);
    std::optional<sample::Observation> observation;
    try {
      observation = sample::parse_perf_record(record, events_[event].layout);
    } catch (const Error& error) {
      note_damage(error);
    }
    if (observation) visit(*observation, event);
  });
  const auto read = [&](Bytes data) {
    try {
      for_each_record(data, name_, [&](uint32_t type, Bytes record) {
        // Each part spans the whole run, so then nothing can be passed on before all are read.
        if (type == perf_record::finished_round && parts_.empty()) sorter.end_round();
        if (type < perf_record::attributes)
          sorter.add(sample::perf_stamp(record, events_[event_of(record)].layout).time_ns, record);
      });
    } catch (const Error& error) {
      note_damage(error);
    }
  };
  read(data_);
  for (const Bytes part : parts_) read(part);
  if (!parts_.empty() && sorter.has_overflowed())
    fail(
        "{} holds more than 1 GiB of records, which is the limit with --threads. Record without that option.",
        name_);
  sorter.finish();
  return damage;
}

}  // namespace loopglass::import
