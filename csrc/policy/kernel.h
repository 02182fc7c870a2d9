// The arithmetic of the network's pass, compiled once for each kind of vector instructions.
//
// A row's result never depends on which other rows it is worked out with, so a cached row equals a
// fresh one bit for bit.
#pragma once

#include <cstdint>
#include <string_view>

#include "policy/matrix.h"
#include "support/span.h"

namespace sofai {

// One row of a product: output = start + input × matrix. `start` may be `output`.
struct Product {
  const float* input;
  const float* start;
  float* output;
};

// What one row adds to the gradient of a matrix: its input times the gradient of its output.
struct Outer {
  const float* input;
  const float* gradient;
};

enum class Activation { kIdentity, kRelu };

// A layer normalisation over `size` values.
struct Norm {
  const float* gain;
  const float* shift;
  std::size_t size;
  float epsilon;
};

// The same slice of each token's row. Tokens of one colour share a row.
struct TokenRows {
  const std::uint32_t* colours;  // by token
  const float* const* rows;      // by colour
  std::size_t offset, size;
};

// Every size is a multiple of kWidestVector.
struct Kernel {
  const char* name;
  void (*multiply)(const MatrixView& matrix, Span<Product> rows, Activation activation);
  void (*add_outer)(const WritableMatrixView& matrix, Span<Outer> rows);
  // For each row, output = norm(start + input).
  void (*normalize)(const Norm& norm, Span<Product> rows);
  // The maximum over the tokens' rows, and at least 0.
  void (*maximum)(const TokenRows& rows, Span<std::uint32_t> tokens, float* output);
  // total = relu(total + each of `terms`).
  void (*add_and_rectify)(Span<const float*> terms, std::size_t size, float* total);
  float (*dot)(const float* first, const float* second, std::size_t size);
  // Runs `rounds` of multiply-adds that touch no memory, and returns how many that made. Nothing
  // runs faster, so timing it measures the processor's peak.
  double (*saturate)(std::size_t rounds);
};

// Those that this processor can run, the fastest first.
const std::vector<const Kernel*>& available_kernels();
// Throws std::invalid_argument if it is not among them.
const Kernel& kernel_named(std::string_view name);

#if defined(__x86_64__)
extern const Kernel kAvx2Kernel;
extern const Kernel kAvx512Kernel;
#endif

}  // namespace sofai
