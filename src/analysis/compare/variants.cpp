#include "analysis/compare/variants.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/profile/team.h"
#include "support/text.h"

namespace loopglass::profile::compare {
namespace {

bool same_build(const Digest& a, const Digest& b) {
  // A module that one run did not sample is no difference.
  const auto has = [](const Digest& run, const std::string& key) {
    return key.empty() || std::ranges::any_of(run.builds, [&](const auto& one) { return one.second == key; });
  };
  return has(a, b.program_build) && has(b, a.program_build) &&
         std::ranges::all_of(a.builds, [&](const auto& module) {
           const auto other = b.builds.find(module.first);
           return other == b.builds.end() || other->second == module.second;
         });
}

std::string cpu_of(const Digest& digest) {
  return digest.run.hosts.empty() ? "" : digest.run.hosts.front().cpu;
}

/// Those that change how a program runs, and not those that only name a job.
std::vector<std::string> settings_of(const Digest& digest) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : digest.run.header.environment) {
    if (!name.starts_with("SLURM_")) settings.push_back(fmt::format("{}={}", name, value));
  }
  return settings;
}

/// "with -O3, without -O2"; empty if both have the same words.
std::string changed_words(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  constexpr std::size_t most_words = 8;
  const auto missing_from = [](const std::vector<std::string>& list, std::vector<std::string> words) {
    std::erase_if(words,
                  [&](const std::string& word) { return std::ranges::find(list, word) != list.end(); });
    if (words.size() > most_words) {
      words.resize(most_words);
      words.emplace_back("...");
    }
    return join(words, " ");
  };
  const std::string added = missing_from(before, after);
  const std::string removed = missing_from(after, before);
  return fmt::format("{}{}{}{}{}", added.empty() ? "" : "with ", added,
                     added.empty() || removed.empty() ? "" : " and ", removed.empty() ? "" : "without ",
                     removed);
}

std::vector<std::string> differences(const Digest& first, const Digest& other) {
  std::vector<std::string> found;
  if (!same_build(first, other)) {
    const bool both_known = !first.compiler.empty() && !other.compiler.empty();
    if (both_known && first.compiler != other.compiler) found.push_back("built by " + other.compiler);
    // Two compilers' flags do not compare, and clang records none unless asked.
    const std::string flags = changed_words(first.flags, other.flags);
    if (both_known && found.empty() && !flags.empty()) found.push_back("built " + flags);
    if (found.empty()) found.emplace_back("another build");
  }
  if (first.run.ranks != other.run.ranks) found.push_back(counted_noun(other.run.ranks, "rank"));
  if (first.workers != other.workers &&
      (other.workers != other.run.ranks || first.run.ranks == other.run.ranks))
    found.push_back(counted_noun(other.workers, "thread"));
  const auto arguments = [](const Digest& digest) {
    return std::span(digest.run.command).subspan(digest.run.command.empty() ? 0 : 1);
  };
  if (!std::ranges::equal(arguments(first), arguments(other))) found.emplace_back("another command");
  if (const std::string settings = changed_words(settings_of(first), settings_of(other)); !settings.empty())
    found.push_back("run " + settings);
  if (cpu_of(first) != cpu_of(other)) found.push_back("on a " + cpu_of(other));
  return found;
}

/// Runs that are named after folders of one name get their paths, and others that share a name a number.
void make_names_distinct(std::vector<Digest>& runs) {
  std::map<std::string, std::size_t> uses;
  for (const Digest& digest : runs) ++uses[digest.run.name];
  std::set<std::string> taken;
  for (Digest& digest : runs) {
    std::string& name = digest.run.name;
    const std::string stem = uses[name] > 1 && !digest.is_named ? digest.folder : name;
    name = stem;
    for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{} #{}", stem, number);
  }
}

std::optional<std::string> crowding(const Digest& digest) {
  const std::optional<Oversubscription> found = find_oversubscription(digest.run, digest.threads);
  if (!found) return std::nullopt;
  return fmt::format("{} threads had to share {}, so they waited for each other.", found->threads,
                     counted_noun(found->cpus, "CPU"));
}

/// Its elapsed time then tells of what it waited for, and little of its code.
std::optional<std::string> idleness(const Digest& digest) {
  constexpr double shortest_wait_s = 0.1;  // Starting any program takes some.
  const Run& run = digest.run;
  const double idle_s = run.wall_time_s - run.busy_time_s;
  if (idle_s <= std::max(run.busy_time_s, shortest_wait_s)) return std::nullopt;
  return fmt::format(
      "It was off the CPU for {:.2f} of {:.2f} s: it slept, waited, or shared its CPU with other programs. "
      "Its CPU time says more of its code than its elapsed time does.",
      idle_s, run.wall_time_s);
}

bool repeats(const Digest& a, const Digest& b) {
  if (!same_build(a, b) || a.workers != b.workers || a.run.ranks != b.run.ranks || cpu_of(a) != cpu_of(b))
    return false;
  if (a.is_named || b.is_named) return a.run.name == b.run.name;
  return a.run.command == b.run.command && settings_of(a) == settings_of(b);
}

}  // namespace

bool all_repeat_the_first(std::span<const Digest> runs) {
  return std::ranges::all_of(runs, [&](const Digest& run) { return repeats(runs.front(), run); });
}

std::vector<Variant> find_variants(std::vector<Digest>& runs) {
  const bool all_repeat = all_repeat_the_first(runs);
  std::vector<Variant> variants;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto same = std::ranges::find_if(
        variants, [&](const Variant& variant) { return repeats(runs[variant.runs.front()], runs[i]); });
    if (same != variants.end() && !all_repeat) {
      same->runs.push_back(i);
    } else {
      variants.push_back({"", {i}, runs[i].workers, differences(runs.front(), runs[i])});
    }
  }
  make_names_distinct(runs);
  for (Variant& variant : variants) variant.name = runs[variant.runs.front()].run.name;
  return variants;
}

std::vector<std::string> warnings_of(std::span<const Digest> runs) {
  std::vector<std::string> sentences;
  std::map<std::string, std::vector<std::string>> names;
  for (const Digest& digest : runs) {
    std::vector<std::string> own = digest.warnings;
    if (digest.run.exit_status.value_or(0) != 0 && digest.run.complete)
      own.push_back(fmt::format("The program ended with status {}.", *digest.run.exit_status));
    if (auto crowded = crowding(digest)) own.push_back(std::move(*crowded));
    if (auto idle = idleness(digest)) own.push_back(std::move(*idle));
    for (const std::string& sentence : own) {
      if (!names.contains(sentence)) sentences.push_back(sentence);
      names[sentence].push_back(digest.run.name);
    }
  }
  for (std::string& sentence : sentences) {
    const std::vector<std::string>& of = names[sentence];
    sentence = fmt::format("{}: {}", of.size() == runs.size() ? "All runs" : join(of, ", "), sentence);
  }
  return sentences;
}

}  // namespace loopglass::profile::compare
