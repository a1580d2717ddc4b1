#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "dimmix/core/types.hpp"

namespace dimmix {

/// Values by (n, t), for at most `limit` pairs. When it is full, it forgets them all.
template <class Value>
class PairCache {
 public:
  explicit PairCache(Index limit) : limit_(limit) {}

  /// Null if the pair is absent. Valid until the next insert.
  [[nodiscard]] const Value* find(Index n, Index t) const {
    const Slot& slot = slots_[locate(n, t)];
    return slot.era == era_ ? &slot.value : nullptr;
  }

  /// The pair must be absent.
  const Value& insert(Index n, Index t, Value value) {
    if (size_ == limit_) clear();
    if (2 * ++size_ > std::ssize(slots_)) grow();
    Slot& slot = slots_[locate(n, t)];
    slot = {n, t, era_, std::move(value)};
    return slot.value;
  }

  /// The pair's value, which is `make()` if it was absent.
  template <class Make>
  const Value& get(Index n, Index t, Make make) {
    const Value* found = find(n, t);
    return found != nullptr ? *found : insert(n, t, make());
  }

  /// Takes constant time.
  void clear() {
    ++era_;
    size_ = 0;
  }

  [[nodiscard]] Index slots() const { return std::ssize(slots_); }

 private:
  struct Slot {
    Index n = 0;
    Index t = 0;
    std::uint64_t era = 0;  // a slot from an earlier era is free
    Value value{};
  };

  [[nodiscard]] std::size_t locate(Index n, Index t) const {
    const std::uint64_t hash = static_cast<std::uint64_t>(n) * 0x9e3779b97f4a7c15 +
                               static_cast<std::uint64_t>(t) * 0xbf58476d1ce4e5b9;
    for (std::size_t at = hash >> 40U;; ++at) {
      const Slot& slot = slots_[at & mask_];
      if (slot.era != era_ || (slot.n == n && slot.t == t)) return at & mask_;
    }
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    mask_ = slots_.size() - 1;
    for (Slot& slot : old) {
      if (slot.era != era_) continue;
      const std::size_t at = locate(slot.n, slot.t);
      slots_[at] = std::move(slot);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  std::size_t mask_ = 7;
  std::uint64_t era_ = 1;
  Index size_ = 0;
  Index limit_;
};

}  // namespace dimmix
