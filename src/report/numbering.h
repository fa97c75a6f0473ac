#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace loopglass::report {

/// Numbers distinct values from 0, in the order that they are first seen.
template <class Value>
class Numbering {
 public:
  std::size_t number_of(const Value& value) {
    const auto [place, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(value);
    return place->second;
  }

  const std::vector<Value>& values() const { return values_; }

 private:
  std::map<Value, std::size_t> numbers_;
  std::vector<Value> values_;
};

}  // namespace loopglass::report
