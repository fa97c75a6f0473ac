#include <algorithm>
#include <map>
#include <numeric>
#include <variant>

#include "analysis/profile/places.h"
#include "report/page/parts.h"

namespace loopglass::report::page {
namespace {

using profile::Category;
using profile::Figures;
using profile::Function;
using profile::Profile;

/// The page draws no more.
constexpr std::size_t most_series = 12;
/// The timeline does not know a sample's callers, so a library's time goes to a caller only if that makes
/// this share of its calls over the whole run.
constexpr double sole_caller_pct = 90;

/// A function, by its name without any OpenMP region, or else a whole category.
using Owner = std::variant<std::string, Category>;

/// The time of one owner in each bin.
struct Series {
  std::vector<double> time_s;
  double total_s = 0;
  double largest_part_s = 0;
  std::optional<profile::LoopId> loop;  // That part: a loop, or else a function's code outside loops.
  profile::FunctionId function = 0;
};

class Owners {
 public:
  explicit Owners(const Profile& profile) : profile_(profile) {
    for (const Function& function : profile.functions) {
      if (function.region_parent) region_parents_.emplace(function.name, *function.region_parent);
    }
  }

  Owner of(const Function& function, const Figures& code) const {
    if (is_waiting(function.category) || function.category == Category::system) return function.category;
    if (!is_library_code(profile_, function, code))
      return code.source ? profile::source_function_of(*code.source)
                         : function.region_parent.value_or(function.name);
    std::map<std::string, double> shares_pct;
    for (const profile::CallSite& site : code.called_from) {
      const auto region = region_parents_.find(site.function);
      const std::string& caller = region == region_parents_.end() ? site.function : region->second;
      shares_pct[caller] += site.share_pct;
      if (shares_pct[caller] >= sole_caller_pct) return caller;
    }
    return function.is_unnamed() ? profile_.modules[function.module].name : function.base_name;
  }

 private:
  const Profile& profile_;
  std::map<std::string, std::string> region_parents_;
};

void add_part(Series& series, std::span<const float> time_s, const Function& function,
              std::optional<profile::LoopId> loop) {
  series.time_s.resize(time_s.size());
  std::ranges::transform(series.time_s, time_s, series.time_s.begin(), std::plus());
  const double part_s = std::reduce(time_s.begin(), time_s.end(), 0.0);
  series.total_s += part_s;
  if (part_s <= series.largest_part_s) return;
  series.largest_part_s = part_s;
  series.loop = loop;
  series.function = function.id;
}

std::span<const float> bins_of(const Figures& code) {
  return code.timing ? std::span(code.timing->timeline_s) : std::span<const float>();
}

std::vector<std::pair<Owner, Series>> series_by_owner(const Profile& profile) {
  const Owners owners(profile);
  std::map<Owner, Series> all;
  std::vector<std::vector<float>> outside_loops_s;
  outside_loops_s.reserve(profile.functions.size());
  for (const Function& function : profile.functions)
    outside_loops_s.emplace_back(bins_of(function).begin(), bins_of(function).end());
  for (const profile::Loop& loop : profile.loops) {
    std::vector<float>& rest_s = outside_loops_s[loop.function];
    if (bins_of(loop).empty() || rest_s.empty()) continue;
    const Function& function = profile.functions[loop.function];
    add_part(all[owners.of(function, loop)], bins_of(loop), function, loop.id);
    std::ranges::transform(rest_s, bins_of(loop), rest_s.begin(), std::minus());
  }
  for (const Function& function : profile.functions) {
    const std::vector<float>& rest_s = outside_loops_s[function.id];
    if (!rest_s.empty()) add_part(all[owners.of(function, function)], rest_s, function, std::nullopt);
  }
  std::vector<std::pair<Owner, Series>> largest(all.begin(), all.end());
  std::ranges::stable_sort(largest, std::greater(), [](const auto& entry) { return entry.second.total_s; });
  largest.resize(std::min(largest.size(), most_series));
  return largest;
}

Json series_json(const std::pair<Owner, Series>& entry) {
  const auto& [owner, series] = entry;
  const auto* name = std::get_if<std::string>(&owner);
  return {{"name", name != nullptr ? *name : ""},
          {"category", name != nullptr ? Json() : Json(name_of(std::get<Category>(owner)))},
          {"loop", name != nullptr ? or_null(series.loop) : Json()},
          {"function", name != nullptr ? Json(series.function) : Json()},
          {"values", array_of(series.time_s, coarse)}};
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

}  // namespace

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
          {"functions", timelines_by_id(profile.functions)},
          {"by_function", array_of(series_by_owner(profile), series_json)}};
}

}  // namespace loopglass::report::page
