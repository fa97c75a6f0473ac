// The page of a report, in parts: the first view unpacks only the first.
#include <algorithm>
#include <array>
#include <sstream>

#include "parallel/parallel_for.h"
#include "report/page/parts.h"
#include "report/page/shell.h"
#include "report/wording.h"
#include "support/error.h"

namespace loopglass::report {
namespace {

using page::coarse;
using profile::Profile;
using Parts = std::vector<page::Part>;

/// Their JSON must fit in one string of a browser.
constexpr std::size_t most_rows = 150'000;
/// A thinner frame would be under a pixel wide, even after zooming ten times.
constexpr double least_frame_share = 0.0001;
constexpr std::size_t most_frames = 50'000;

/// Most of a row's bytes, which only its own view shows.
constexpr std::array detail_keys = {
    "instruction_mix",           "flop_mix", "cycle_bounds", "port_pressure", "critical_dependency",
    "dependency_through_memory", "streams",  "notes"};

Json take_detail(Json& quality) {
  Json detail;
  if (quality.is_null()) return detail;
  for (const char* key : detail_keys) {
    detail[key] = std::move(quality[key]);
    quality.erase(key);
  }
  return detail;
}

/// Rows become text one by one, so that all are never held as JSON at once.
template <class Row, class Convert>
Parts row_parts(const std::string& name, const Report& report, const std::vector<Row>& rows,
                const std::vector<Column<Row>>& columns, Convert convert) {
  std::string figures = "[";
  std::string details = "[";
  for (const Row& row : rows) {
    const char* separator = &row == rows.data() ? "" : ",";
    Json json = convert(report, columns, row);
    details.append(separator).append(dump(take_detail(json["quality"])));
    figures.append(separator).append(dump(json));
  }
  Parts parts;
  parts.push_back({name + "s", std::move(figures += ']')});
  parts.push_back({name + "-details", std::move(details += ']')});
  return parts;
}

template <class Row>
Json timelines_by_id(const std::vector<Row>& rows) {
  Json timelines = Json::object();
  for (const Row& row : rows) {
    if (!row.timing || row.timing->timeline_s.empty()) continue;
    timelines[std::to_string(row.id)] = array_of(row.timing->timeline_s, coarse);
  }
  return timelines;
}

Json timeline_json(const Profile& profile) {
  const profile::Timeline& timeline = profile.timeline;
  if (timeline.category_time_s.empty()) return nullptr;
  Json categories;
  for (std::size_t index = 0; index < profile::category_names.size(); ++index) {
    categories[std::string(profile::category_names[index])] = array_of(
        timeline.category_time_s, [&](const profile::ByCategory& bin) { return coarse(bin.values[index]); });
  }
  return {{"start_s", timeline.start_s},
          {"bin_s", timeline.bin_s},
          {"categories", std::move(categories)},
          {"loops", timelines_by_id(profile.loops)},
          {"functions", timelines_by_id(profile.functions)}};
}

Json calls_json(const std::vector<profile::CallNode>& calls) {
  std::vector<double> total_s(calls.size());
  double all_s = 0;
  for (std::size_t index = calls.size(); index-- > 0;) {
    total_s[index] += calls[index].self_time_s;
    (calls[index].parent ? total_s[*calls[index].parent] : all_s) += total_s[index];
  }
  constexpr std::array kinds = {"function", "inlined", "loop"};
  Json frames = Json::array();
  for (std::size_t index = 0; index < calls.size() && frames.size() < most_frames; ++index) {
    const profile::CallNode& node = calls[index];
    if (total_s[index] <= all_s * least_frame_share) continue;
    frames.push_back({{"id", index},
                      {"parent", or_null(node.parent)},
                      {"kind", kinds[static_cast<int>(node.kind)]},
                      {"name", node.name},
                      {"function", or_null(node.function)},
                      {"loop", or_null(node.loop)},
                      {"self_s", number(node.self_time_s)},
                      {"total_s", number(total_s[index])}});
  }
  return {{"total_s", number(all_s)}, {"frames", std::move(frames)}};
}

Json sources_json(const std::vector<page::WantedSource>& wanted, const SourceOptions& options) {
  Json json = Json::array();
  for (std::size_t index = 0; const page::Source& source : page::load_sources(wanted, options)) {
    json.push_back({{"path", wanted[index++].path},
                    {"text", or_null(source.text)},
                    {"problem", source.problem},
                    {"is_newer_than_binary", source.is_newer_than_binary}});
  }
  return json;
}

Json roofs_json(const machine::Calibration& calibration, unsigned threads, unsigned hosts) {
  const machine::Roofs roofs = machine::roofs_for(calibration, (threads + hosts - 1) / hosts, hosts);
  Json levels = Json::array();
  for (std::size_t level = 0; level < calibration.levels.size(); ++level) {
    if (roofs.bytes_per_s[level] <= 0) continue;
    levels.push_back({{"name", name_of(calibration.levels[level].level)},
                      {"gb_per_s", number(roofs.bytes_per_s[level] / 1e9)}});
  }
  return {{"threads", threads}, {"gflops", number(roofs.flops_per_s / 1e9)}, {"levels", std::move(levels)}};
}

/// For one thread, and for as many as ran a loop that is on the roofline.
Json all_roofs_json(const Profile& profile) {
  Json all = Json::array();
  if (!profile.calibration || !profile.run) return all;
  unsigned threads = 1;
  for (const profile::Loop& loop : profile.loops) {
    if (loop.roofline && loop.timing) threads = std::max(threads, loop.timing->threads);
  }
  const auto hosts = std::clamp<unsigned>(profile.run->hosts.size(), 1, threads);
  all.push_back(roofs_json(*profile.calibration, 1, 1));
  if (threads > 1) all.push_back(roofs_json(*profile.calibration, threads, hosts));
  return all;
}

std::string title_of(const Profile& profile) {
  if (profile.run) return profile.run->name;
  return profile.modules.empty() ? "" : profile.modules.front().name;
}

std::string plain_text_of(const Report& report) {
  std::ostringstream text;
  text << "The whole report needs a browser that runs JavaScript.\n\n";
  if (report.profile.run) write_text(text, report, {.summary_only = true});
  return text.str();
}

Parts overview_parts(const Report& report) {
  const Profile& profile = report.profile;
  Json overview = overview_json(report);
  overview["title"] = title_of(profile);
  overview["discarded_notice"] = discarded_notice(profile.discarded_loops);
  overview["roofs"] = all_roofs_json(profile);
  overview["loop_columns"] = columns_json(loop_columns(report));
  overview["function_columns"] = columns_json(function_columns(report));
  return {{"overview", dump(overview)},
          {"timeline", dump(timeline_json(profile))},
          {"threads", dump(page::threads_json(profile))},
          {"calls", dump(calls_json(profile.calls))}};
}

Parts code_parts(const Profile& profile, const SourceOptions& sources) {
  const page::Listings listings = page::list_code(profile, sources.libraries);
  return {{"listings", dump(listings.json)}, {"sources", dump(sources_json(listings.sources, sources))}};
}

}  // namespace

void write_html(std::ostream& out, const Report& report, const SourceOptions& sources) {
  const Profile& profile = report.profile;
  if (profile.loops.size() + profile.functions.size() > most_rows) {
    fail("{} loops and {} functions are too many for one page. Choose some with {}.", profile.loops.size(),
         profile.functions.size(), profile.run ? "--threshold" : "--function");
  }
  const std::array<std::function<Parts()>, 4> makers = {
      [&] { return code_parts(profile, sources); },
      [&] { return row_parts("loop", report, profile.loops, loop_columns(report), loop_json); },
      [&] {
        return row_parts("function", report, profile.functions, function_columns(report), function_json);
      },
      [&] { return overview_parts(report); }};
  std::array<Parts, makers.size()> made;
  parallel_for(makers.size(), [&](std::size_t index) { made[index] = makers[index](); });

  page::Page page{.kind = "report", .title = title_of(profile), .plain_text = plain_text_of(report)};
  for (Parts& parts : made) std::ranges::move(parts, std::back_inserter(page.parts));
  page::write_page(out, page);
}

}  // namespace loopglass::report
