#pragma once

#include <array>
#include <new>
#include <tuple>
#include <vector>

#include "dimmix/core/types.hpp"
#include "dimmix/kernels/kernels.hpp"

namespace dimmix {

/// `count`, rounded up so that kernels may run to the end of a group.
constexpr Index padded(Index count, Index multiple = kernels::kGroup) {
  return (count + multiple - 1) / multiple * multiple;
}

template <class Item>
struct CacheLineAllocator {
  using value_type = Item;
  static constexpr std::align_val_t kAlignment{64};

  CacheLineAllocator() = default;
  template <class Other>
  explicit CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}
  Item* allocate(std::size_t count) {
    return static_cast<Item*>(::operator new(count * sizeof(Item), kAlignment));
  }
  void deallocate(Item* items, std::size_t /*count*/) {
    ::operator delete(static_cast<void*>(items), kAlignment);
  }
  bool operator==(const CacheLineAllocator&) const = default;
};

/// A vector that vector loads never have to read across two cache lines.
template <class Item>
using Buffer = std::vector<Item, CacheLineAllocator<Item>>;

/// Room for at least `count` items. A buffer never shrinks, so steady use allocates nothing.
template <class Items>
auto* room(Items& buffer, Index count) {
  if (std::ssize(buffer) < count) buffer.resize(count);
  return buffer.data();
}

/// One thread's working memory, for methods that several threads may call at once.
class Scratch {
 public:
  /// `Which` tells apart two arrays of one type that are in use together.
  template <class Item, int Which = 0>
  Item* get(Index count) {
    return room(std::get<Which>(std::get<Pair<Item>>(buffers_)), count);
  }

  /// Memory for a callee, apart from all that this holds.
  Scratch& inner() {
    if (inner_.empty()) inner_.emplace_back();
    return inner_.front();
  }

 private:
  template <class Item>
  using Pair = std::array<Buffer<Item>, 2>;
  std::tuple<Pair<float>, Pair<double>, Pair<std::int32_t>, Pair<float*>> buffers_;
  std::vector<Scratch> inner_;
};

}  // namespace dimmix
