#pragma once

#include <chrono>
#include <functional>

#include "advice/tune/candidates.h"
#include "advice/tune/hot_code.h"
#include "advice/tune/runner.h"
#include "collect/launch/signal_relay.h"

namespace loopglass::tune {

struct Budget {
  unsigned most_builds = 10;  // With the first, and the one that restores the plain build.
  std::optional<std::chrono::steady_clock::time_point> last_start;  // Of a trial.
};

/// A greedy search: each change is tried on top of the best so far, and kept only if it pays.
class Search {
 public:
  /// `builder` is null where nothing can be built. `runner` has learnt the plain results.
  Search(Builder* builder, Runner& runner, Variant plain, HotFunctions hot, Budget budget,
         std::filesystem::path folder);

  /// `announce` gets each trial as it ends, and the number of changes that wait.
  Tuning run(std::vector<Candidate> candidates,
             const std::function<void(const Trial&, std::size_t)>& announce);
  const Variant& best() const { return best_; }

 private:
  bool may_start(const advice::Remedy& remedy, unsigned reserved_builds) const;
  std::variant<Variant, Fault> make(advice::Remedy remedy);
  std::optional<Fault> train(const advice::Remedy& remedy, const std::filesystem::path& profile);
  Trial add(const Candidate& candidate, const advice::Remedy& remedy);
  Trial leave_out(const advice::Remedy& part, const advice::Remedy& rest);
  /// Why the variant need not be run, as its binaries show.
  std::optional<Verdict> look_at(const Variant& variant) const;
  void confirm(Tuning& tuning);

  Builder* builder_;
  Runner& runner_;
  Variant plain_;
  HotFunctions hot_;
  Budget budget_;
  std::filesystem::path folder_;
  launch::Interruptions interruptions_;
  Variant best_;
  Gain best_gain_;  // Over the plain program, as the screening saw it.
};

}  // namespace loopglass::tune
