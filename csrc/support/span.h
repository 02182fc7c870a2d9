#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <vector>

namespace sofai {

// A read-only view of consecutive items.
template <class T>
class Span {
 public:
  Span() = default;
  Span(const T* first, std::size_t size) : first_(first), size_(size) {}
  Span(const std::vector<T>& items) : Span(items.data(), items.size()) {}

  const T* begin() const { return first_; }
  const T* end() const { return first_ + size_; }
  const T& operator[](std::size_t index) const {
    assert(index < size_);
    return first_[index];
  }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool has(const T& item) const { return std::find(begin(), end(), item) != end(); }

 private:
  const T* first_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace sofai
