#include "report/compare/columns.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "report/column_builder.h"
#include "report/compare/wording.h"

namespace loopglass::report::compare {
namespace {

using namespace profile::compare;

/// Of a report's loops. They read nothing but the loop, and keep their keys, titles and help.
constexpr std::string_view borrowed_keys[] = {"exclusive.coverage_pct",
                                              "exclusive.wall_time_s",
                                              "inclusive.coverage_pct",
                                              "inclusive.max_thread_time_s",
                                              "inclusive.wall_time_s",
                                              "max_thread_time_pct",
                                              "samples",
                                              "threads",
                                              "deviation_coverage_pct",
                                              "deviation_wall_time_s",
                                              "speedup_if_balanced",
                                              "imbalance_is_noise",
                                              "gflops",
                                              "ipc",
                                              "quality.vectorization_ratio_pct",
                                              "quality.vector_length_use_pct",
                                              "quality.array_access_efficiency_pct",
                                              "quality.speedup_if_no_scalar_integer",
                                              "quality.speedup_if_fp_vectorized",
                                              "quality.speedup_if_fully_vectorized",
                                              "quality.cycles",
                                              "quality.bottleneck",
                                              "quality.instructions",
                                              "quality.elements_per_iteration",
                                              "observed.trip_count",
                                              "observed.trip_count_is_exact",
                                              "observed.cache_line_use_pct",
                                              "observed.footprint_is_partial",
                                              "data_level"};

std::vector<Column<Row>> row_columns() {
  using binary::SourceRange;
  std::vector<Column<Row>> columns;
  const auto row = group_of<Row>(columns);
  const auto piece = row.narrow<Piece>("", [](const Row& of) { return &of.piece(); });
  piece.add("name", "Code", Unit::text, "A source loop, a function's code outside loops, or a library.",
            title_of);
  piece.add("kind", "Kind", Unit::text,
            "loop, function, library, or off_cpu for the time that no thread computed.",
            [](const Piece& of) { return name_of(of.kind); });
  piece.add("function", "Function", Unit::text, "The function whose text holds it.", &Piece::source_function);
  piece.add("module", "Module", Unit::text, "The executable or library, in the first run that has it.",
            &Piece::module);
  const auto source = piece.within("source.", &Piece::source);
  source.add("file", "Source file", Unit::text, "Its file, in the first run that has it.",
             &SourceRange::file);
  source.add("first_line", "First line", Unit::id, "Its first line in that run.", &SourceRange::first_line);
  source.add("last_line", "Last line", Unit::id, "Its last line in that run.", &SourceRange::last_line);
  const auto all = row.within("repeats.", &Row::of_all);
  all.add("mean_s", "Mean", Unit::seconds, "Its mean time, if all runs repeat each other.",
          &Estimate::time_s);
  all.add("spread_s", "Spread", Unit::seconds, "The standard deviation of its time over those runs.",
          &Estimate::spread_s);
  return columns;
}

/// A column reads either the piece's own times, or a figure that only a loop has.
Value read_borrowed(const std::function<Value(const profile::Loop&)>& read, const Piece& piece) {
  profile::Loop times;
  times.timing = piece.timing;
  const Value value = read(times);
  return std::holds_alternative<std::monostate>(value) && piece.loop ? read(piece.loop->figures) : value;
}

void add_events(const ColumnGroup<Side, Side>& side, const Comparison& comparison) {
  std::set<std::string> events;
  for (const Digest& digest : comparison.runs())
    events.insert(digest.run.events.begin(), digest.run.events.end());
  for (const std::string& event : events) {
    side.add(std::string(event_key_prefix) + event, event, Unit::count,
             "Occurrences of this event, estimated by sampling.", [event](const Side& of) {
               const std::vector<std::string>& names = of.run.run.events;
               const std::size_t index = std::ranges::find(names, event) - names.begin();
               const std::vector<profile::EventCount>& counts = of.piece.timing.events;
               return index < counts.size() ? to_value(counts[index].occurrences) : Value();
             });
  }
}

std::vector<Column<Side>> run_columns(const Comparison& comparison) {
  std::vector<Column<Side>> columns;
  const auto side = group_of<Side>(columns);
  side.add("time_s", "Max time over threads", Unit::seconds, "The longest time that one thread spent here.",
           [](const Side& of) { return of.piece.timing.times.max_thread_time_s; });
  side.add("cpu_time_s", "CPU time", Unit::seconds, "The time of all threads here.",
           [](const Side& of) { return of.piece.timing.times.cpu_time_s; });
  side.add("location", "Location", Unit::text, "Its file and lines in that run, or else its module.",
           [](const Side& of) { return of.piece.location; });
  side.add("loop_id", "Loop", Unit::id, "The number of its hottest version in that run's report.",
           [](const Side& of) { return of.piece.loop ? to_value(of.piece.loop->figures.id) : Value(); });
  static const Report blank;
  for (const Column<profile::Loop>& column : borrowed_columns(blank)) {
    side.add(column.key, column.title, column.unit, column.help,
             [read = column.value](const Side& of) { return read_borrowed(read, of.piece); });
  }
  add_events(side, comparison);
  return columns;
}

std::vector<Column<Outcome>> variant_columns() {
  std::vector<Column<Outcome>> columns;
  const auto outcome = group_of<Outcome>(columns);
  const auto time = outcome.within("", &Outcome::time);
  time.add(
      "time_s", "Time", Unit::seconds,
      "The slowest thread's time, or the threads' mean where they differ only by sampling noise. Of repeated "
      "runs, the mean.",
      &Estimate::time_s);
  time.add("spread_s", "Spread", Unit::seconds, "The standard deviation of that time over repeated runs.",
           &Estimate::spread_s);
  outcome.add("speedup", "Speedup", Unit::speedup, "The first run's time over this one's.",
              &Outcome::speedup);
  outcome.add("change", "Change", Unit::text, "faster, slower, appeared, vanished, or within_noise.",
              [](const Outcome& of) { return name_of(of.change); });
  outcome.add("margin_s", "Margin", Unit::seconds,
              "The largest difference from the first run that noise explains.",
              [](const Outcome& of) { return of.change == Change::baseline ? Value() : Value(of.margin_s); });
  outcome.add("summary", "What changed", Unit::text, "How it differs from the first run, and why.",
              summary_of);
  const auto scaling = outcome.within("", &Outcome::scaling);
  scaling.add("scaling_speedup", "Scaling speedup", Unit::speedup,
              "Its time with the fewest threads, over its time here.", &Scaling::speedup);
  scaling.add("efficiency_pct", "Efficiency", Unit::percent,
              "The time that perfect scaling would leave, as a share of its time.", &Scaling::efficiency_pct);
  scaling.add("scales_ideally", "Scales ideally", Unit::flag,
              "Noise explains how far its efficiency is from 100%.", &Scaling::is_ideal);
  outcome.add("lost_s", "Time lost", Unit::seconds, "Its time beyond what perfect scaling would leave.",
              &Outcome::lost_s);
  outcome.add("scaling_limit", "Why it is lost", Unit::text, "What keeps it from scaling.",
              &Outcome::scaling_limit);
  return columns;
}

}  // namespace

std::vector<Column<profile::Loop>> borrowed_columns(const Report& report) {
  const std::vector<Column<profile::Loop>> all = loop_columns(report);
  std::vector<Column<profile::Loop>> borrowed;
  for (const std::string_view key : borrowed_keys)
    borrowed.push_back(*std::ranges::find(all, key, &Column<profile::Loop>::key));
  return borrowed;
}

Columns columns_of(const Comparison& comparison) {
  return {row_columns(), run_columns(comparison), variant_columns()};
}

Value value_in_run(const Column<Side>& column, const Comparison& comparison, const Row& row,
                   std::size_t run) {
  const Piece* piece = row.pieces[run];
  return piece == nullptr ? Value() : column.value({*piece, comparison.runs()[run]});
}

}  // namespace loopglass::report::compare
