// Weights, laid out for the kernel.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace sofai {

constexpr std::size_t kCacheLine = 64;
// The floats in the widest vector register, which is also one cache line.
constexpr std::size_t kWidestVector = 16;
// The kernel works out this many columns of a product at a time. It is the network's usual width.
constexpr std::size_t kPanelColumns = 32;

constexpr std::size_t round_up(std::size_t number, std::size_t unit) {
  return (number + unit - 1) / unit * unit;
}

// Allocates at the start of a cache line, so that no load of a vector straddles two.
template <class T>
struct LineAllocator {
  using value_type = T;

  LineAllocator() = default;
  template <class Other>
  LineAllocator(const LineAllocator<Other>&) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{kCacheLine}));
  }
  void deallocate(T* first, std::size_t) { ::operator delete(first, std::align_val_t{kCacheLine}); }
  bool operator==(const LineAllocator&) const { return true; }
  bool operator!=(const LineAllocator&) const { return false; }
};

using Floats = std::vector<float, LineAllocator<float>>;

// Consecutive rows of a Matrix.
template <class Number>
struct BasicMatrixView {
  Number* first;  // of the first panel
  std::size_t rows, columns;
  std::size_t panel_stride;
};
using MatrixView = BasicMatrixView<const float>;
using WritableMatrixView = BasicMatrixView<float>;

// A matrix with a row for each input and a column for each output. It is stored in panels of
// kPanelColumns columns, so that a product reads it from front to back. Zeros fill the last panel.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(round_up(columns, kPanelColumns)), values_(rows_ * columns_) {}

  float& at(std::size_t row, std::size_t column) {
    const std::size_t panel = column / kPanelColumns;
    return values_[(panel * rows_ + row) * kPanelColumns + column % kPanelColumns];
  }

  MatrixView slice(std::size_t first_row, std::size_t rows) const {
    return {values_.data() + first_row * kPanelColumns, rows, columns_, rows_ * kPanelColumns};
  }
  WritableMatrixView writable(std::size_t first_row, std::size_t rows) {
    return {values_.data() + first_row * kPanelColumns, rows, columns_, rows_ * kPanelColumns};
  }
  Floats& values() { return values_; }
  MatrixView whole() const { return slice(0, rows_); }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }  // with the filling

 private:
  std::size_t rows_ = 0, columns_ = 0;
  Floats values_;
};

}  // namespace sofai
