#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

namespace loopglass::isa {

/// Values by opcode, each worked out when it is first asked for: a program uses few of the thousands that
/// exist. Safe to use from many threads.
template <class Value>
class LazyTable {
 public:
  explicit LazyTable(std::size_t size) : slots_(size) {}

  template <class Make>
  const Value& get(std::size_t index, Make make) {
    // Acquire pairs with the release below, so that a reader sees the whole value.
    if (const Value* value = slots_[index].load(std::memory_order_acquire)) return *value;
    const std::scoped_lock lock(mutex_);
    const Value& value = values_.emplace_back(make());
    slots_[index].store(&value, std::memory_order_release);
    return value;
  }

 private:
  std::vector<std::atomic<const Value*>> slots_;
  std::deque<Value> values_;
  std::mutex mutex_;
};

}  // namespace loopglass::isa
