#include "experiment/header_codec.h"

#include "experiment/fields.h"

// The first release knows no descriptors. It takes metric 0 for CPU time, reads the names of the others, and
// ignores what follows the start time. So both forms are stored, and recorders put CPU time first.
namespace loopglass::experiment {

void encode_header(const Header& header, ByteWriter& out) {
  std::vector<std::string> event_names;
  for (std::size_t index = 1; index < header.metrics.size(); ++index)
    event_names.push_back(header.metrics[index].name);
  put(out, header);
  put(out, event_names);
  put(out, header.start_unix_ns);
  put(out, header.metrics);
  put(out, header.host.data_cache_sharing);
}

Header decode_header(ByteReader in) {
  auto header = get<Header>(in);
  header.metrics = {Metric::cpu_time()};
  for (const std::string& name : get<std::vector<std::string>>(in))
    header.metrics.push_back(Metric::event(name));
  header.start_unix_ns = get<std::int64_t>(in);
  if (!in.at_end()) header.metrics = get<std::vector<Metric>>(in);
  if (!in.at_end()) header.host.data_cache_sharing = get<std::vector<std::uint32_t>>(in);
  if (header.metrics.size() > limits::metrics) in.reject("it has too many metrics");
  return header;
}

}  // namespace loopglass::experiment
