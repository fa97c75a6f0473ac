#pragma once

#include <map>
#include <optional>
#include <vector>

#include "experiment/recording.h"

namespace loopglass::sample {

/// Which code lies where in one process, now. Its ranges never overlap: a new one replaces what it covers.
class AddressSpace {
 public:
  struct Piece {
    RuntimeAddress begin;
    RuntimeAddress end;
    experiment::Location start;
  };

  /// `start` is the place of the range's first byte.
  void map(RuntimeAddress begin, RuntimeAddress end, experiment::Location start);
  std::optional<experiment::Location> find(RuntimeAddress address) const;
  /// What lies between the two addresses, cut to them.
  std::vector<Piece> pieces_within(RuntimeAddress begin, RuntimeAddress end) const;

 private:
  struct Range {
    RuntimeAddress begin;
    experiment::Location start;

    experiment::Location at(RuntimeAddress address) const {
      return {start.module, start.offset + (address - begin)};
    }
  };

  std::map<RuntimeAddress, Range> by_end_;
};

}  // namespace loopglass::sample
