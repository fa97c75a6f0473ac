// pprof's profile.proto, gzipped.
#include <array>
#include <cmath>
#include <protozero/pbf_builder.hpp>

#include "report/archive.h"
#include "report/call_paths.h"
#include "report/markup.h"
#include "report/numbering.h"
#include "report/report.h"
#include "report/wording.h"

namespace loopglass::report {
namespace {

// The numbers of each message's fields.
enum class ProfileField : protozero::pbf_tag_type {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  comment = 13
};
enum class ValueTypeField : protozero::pbf_tag_type { type = 1, unit = 2 };
enum class SampleField : protozero::pbf_tag_type { location_id = 1, value = 2 };
enum class MappingField : protozero::pbf_tag_type { id = 1, filename = 5, has_functions = 7 };
enum class LocationField : protozero::pbf_tag_type { id = 1, mapping_id = 2, line = 4 };
enum class LineField : protozero::pbf_tag_type { function_id = 1, line = 2 };
enum class FunctionField : protozero::pbf_tag_type { id = 1, name = 2, filename = 4 };

template <class Field>
using Message = protozero::pbf_builder<Field>;

constexpr std::uint64_t only_mapping = 1;

std::int64_t nanoseconds(double seconds) { return std::llround(seconds * 1e9); }

class PprofWriter {
 public:
  PprofWriter() { strings_.number_of(""); }

  void add_run(const profile::Run& run) {
    add_value_type(ProfileField::sample_type, "samples", "count");
    add_value_type(ProfileField::sample_type, "cpu", "nanoseconds");
    add_value_type(ProfileField::period_type, "cpu", "nanoseconds");
    if (run.sampling_hz > 0) profile_.add_int64(ProfileField::period, nanoseconds(1 / run.sampling_hz));
    profile_.add_int64(ProfileField::time_nanos,
                       run.header.start_unix_ns + nanoseconds(run.window ? run.window->from_s : 0));
    if (run.window) profile_.add_uint64(ProfileField::comment, strings_.number_of(window_sentence(run)));
    profile_.add_int64(ProfileField::duration_nanos, nanoseconds(run.wall_time_s));

    // A mapping that has its functions keeps pprof from looking for the binary.
    Message<MappingField> mapping(profile_, ProfileField::mapping);
    mapping.add_uint64(MappingField::id, only_mapping);
    mapping.add_uint64(MappingField::filename, strings_.number_of(run.name));
    mapping.add_bool(MappingField::has_functions, true);
  }

  void add_samples(const std::vector<profile::CallNode>& calls) {
    std::vector<std::uint64_t> location_ids;
    for (std::uint32_t index = 0; index < calls.size(); ++index) {
      const profile::CallNode& node = calls[index];
      const std::size_t function =
          functions_.number_of({strings_.number_of(node.name), strings_.number_of(node.file)});
      location_ids.push_back(locations_.number_of({function + 1, node.line}) + 1);
      if (node.self_samples == 0 && node.self_time_s == 0) continue;

      std::vector<std::uint64_t> path;
      for (const std::uint32_t frame : path_to_root(calls, index)) path.push_back(location_ids[frame]);
      const std::array values{static_cast<std::int64_t>(node.self_samples), nanoseconds(node.self_time_s)};
      Message<SampleField> sample(profile_, ProfileField::sample);
      sample.add_packed_uint64(SampleField::location_id, path.begin(), path.end());
      sample.add_packed_int64(SampleField::value, values.begin(), values.end());
    }
  }

  /// Adds the tables that the samples refer to.
  const std::string& finish() {
    for (std::uint64_t id = 1; const auto& [function_id, line_number] : locations_.values()) {
      Message<LocationField> location(profile_, ProfileField::location);
      location.add_uint64(LocationField::id, id++);
      location.add_uint64(LocationField::mapping_id, only_mapping);
      Message<LineField> line(location, LocationField::line);
      line.add_uint64(LineField::function_id, function_id);
      line.add_int64(LineField::line, line_number);
    }
    for (std::uint64_t id = 1; const auto& [name, file] : functions_.values()) {
      Message<FunctionField> function(profile_, ProfileField::function);
      function.add_uint64(FunctionField::id, id++);
      function.add_uint64(FunctionField::name, name);
      function.add_uint64(FunctionField::filename, file);
    }
    for (const std::string& text : strings_.values()) {
      profile_.add_string(ProfileField::string_table, valid_utf8(text));
    }
    return bytes_;
  }

 private:
  void add_value_type(ProfileField field, const std::string& type, const std::string& unit) {
    Message<ValueTypeField> message(profile_, field);
    message.add_uint64(ValueTypeField::type, strings_.number_of(type));
    message.add_uint64(ValueTypeField::unit, strings_.number_of(unit));
  }

  std::string bytes_;
  Message<ProfileField> profile_{bytes_};
  Numbering<std::string> strings_;
  Numbering<std::pair<std::size_t, std::size_t>> functions_;    // Name and file.
  Numbering<std::pair<std::size_t, std::uint32_t>> locations_;  // Function id and line.
};

}  // namespace

void write_pprof(std::ostream& out, const Report& report) {
  require_run(report.profile, "pprof");
  PprofWriter writer;
  writer.add_run(*report.profile.run);
  writer.add_samples(report.profile.calls);
  out << gzip(writer.finish());
}

}  // namespace loopglass::report
