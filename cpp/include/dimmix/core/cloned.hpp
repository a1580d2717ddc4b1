#pragma once

#include <memory>
#include <utility>

namespace dimmix {

/// Owns an object that has `clone`, and copies it when copied.
template <class Base>
class Cloned : public std::unique_ptr<Base> {
 public:
  explicit Cloned(std::unique_ptr<Base> object) : std::unique_ptr<Base>(std::move(object)) {}
  Cloned(const Cloned& other) : std::unique_ptr<Base>(other->clone()) {}
  Cloned(Cloned&&) noexcept = default;
  Cloned& operator=(Cloned other) noexcept {
    this->swap(other);
    return *this;
  }
  ~Cloned() = default;
};

}  // namespace dimmix
