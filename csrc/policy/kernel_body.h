// The kernel, written once over the number of lanes in a vector.
//
// A source file defines SOFAI_KERNEL_TARGET as the attribute that allows its instructions, and then
// includes this. Only the functions marked with it use them, so no shared inline function is ever
// compiled for instructions that the processor may lack. Lambdas would not inherit the attribute.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "policy/kernel.h"

#define SOFAI_KERNEL_INLINE SOFAI_KERNEL_TARGET inline __attribute__((always_inline))

namespace sofai {
namespace {

// `kLanes` floats. A wider vector than the processor's own is split by the compiler.
template <std::size_t kLanes>
struct Lanes {
  typedef float Vector __attribute__((vector_size(4 * kLanes)));
  // The same within an array of floats. Bind no reference to one: Clang would take it as aligned.
  typedef float InPlace __attribute__((vector_size(4 * kLanes), aligned(4), may_alias));
};

// A tile is `kTileRows` rows of `kTilePanels` panels. Its sums must fit in the vector registers,
// and be enough to keep both multipliers busy while each result takes four cycles.
template <std::size_t kLanes, std::size_t kTileRows, std::size_t kTilePanels = 1>
struct KernelBody {
  typedef typename Lanes<kLanes>::Vector Vector;
  typedef typename Lanes<kLanes>::InPlace InPlace;
  static constexpr std::size_t kPanelVectors = kPanelColumns / kLanes;
  static constexpr std::size_t kLineVectors = kWidestVector / kLanes;

  SOFAI_KERNEL_INLINE static const InPlace* vectors(const float* values) {
    return reinterpret_cast<const InPlace*>(values);
  }
  SOFAI_KERNEL_INLINE static InPlace* vectors(float* values) {
    return reinterpret_cast<InPlace*>(values);
  }

  SOFAI_KERNEL_INLINE static void raise_to(Vector& value, const Vector& floor) {
    value = floor > value ? floor : value;
  }

  // Adds the halves of a vector, and their halves, which is quicker than lane by lane.
  template <std::size_t kCount = kLanes>
  SOFAI_KERNEL_INLINE static float sum_of(const typename Lanes<kCount>::Vector& vector) {
    if constexpr (kCount == 4) {
      return (vector[0] + vector[2]) + (vector[1] + vector[3]);
    } else {
      typename Lanes<kCount / 2>::Vector halves[2];
      std::memcpy(halves, &vector, sizeof halves);
      return sum_of<kCount / 2>(halves[0] + halves[1]);
    }
  }

  // The tile of `kPanels` panels that starts at `column`.
  template <std::size_t kRows, std::size_t kPanels>
  SOFAI_KERNEL_INLINE static void multiply_tile(const MatrixView& matrix, std::size_t column,
                                                const Product* rows, Activation activation) {
    constexpr std::size_t kParts = kPanels * kPanelVectors;
    Vector sums[kRows][kParts];
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t part = 0; part < kParts; ++part) {
        sums[row][part] = vectors(rows[row].start + column)[part];
      }
    }
    const float* first_panel = matrix.first + column / kPanelColumns * matrix.panel_stride;
#pragma GCC unroll 2
    for (std::size_t input = 0; input < matrix.rows; ++input) {
      for (std::size_t part = 0; part < kParts; ++part) {
        const float* panel = first_panel + part / kPanelVectors * matrix.panel_stride;
        const Vector weights = vectors(panel + input * kPanelColumns)[part % kPanelVectors];
        for (std::size_t row = 0; row < kRows; ++row) {
          sums[row][part] += rows[row].input[input] * weights;
        }
      }
    }
    for (std::size_t row = 0; row < kRows; ++row) {
      InPlace* output = vectors(rows[row].output + column);
      for (std::size_t part = 0; part < kParts; ++part) {
        if (activation == Activation::kRelu) raise_to(sums[row][part], Vector{});
        output[part] = sums[row][part];
      }
    }
  }

  // Takes tiles of `kRows` rows, and smaller ones for the rest.
  template <std::size_t kRows, std::size_t kPanels>
  SOFAI_KERNEL_INLINE static void multiply_panels(const MatrixView& matrix, std::size_t column,
                                                  const Product* rows, std::size_t count,
                                                  Activation activation) {
    // One row alone has too few sums to keep the multipliers busy, so none is left over.
    const std::size_t awkward = kRows > 2 ? kRows + 1 : 0;
    for (; count >= kRows && count != awkward; count -= kRows) {
      multiply_tile<kRows, kPanels>(matrix, column, rows, activation);
      rows += kRows;
    }
    if constexpr (kRows > 1) {
      multiply_panels<kRows - 1, kPanels>(matrix, column, rows, count, activation);
    }
  }

  SOFAI_KERNEL_TARGET static void multiply(const MatrixView& matrix, Span<Product> rows,
                                           Activation activation) {
    constexpr std::size_t kTileColumns = kTilePanels * kPanelColumns;
    std::size_t column = 0;
    for (; column + kTileColumns <= matrix.columns; column += kTileColumns) {
      multiply_panels<kTileRows, kTilePanels>(matrix, column, rows.begin(), rows.size(),
                                              activation);
    }
    if constexpr (kTilePanels > 1) {
      for (; column < matrix.columns; column += kPanelColumns) {
        multiply_panels<kTileRows, 1>(matrix, column, rows.begin(), rows.size(), activation);
      }
    }
  }

  // Adds to `kRows` rows of one panel. They start at `panel`, and stand for the inputs from
  // `first`.
  template <std::size_t kRows>
  SOFAI_KERNEL_INLINE static void add_outer_tile(float* panel, std::size_t first,
                                                 std::size_t column, Span<Outer> terms) {
    Vector sums[kRows][kPanelVectors];
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t part = 0; part < kPanelVectors; ++part)
        sums[row][part] = vectors(panel + row * kPanelColumns)[part];
    }
    for (const Outer& term : terms) {
      for (std::size_t part = 0; part < kPanelVectors; ++part) {
        const Vector gradient = vectors(term.gradient + column)[part];
        for (std::size_t row = 0; row < kRows; ++row)
          sums[row][part] += term.input[first + row] * gradient;
      }
    }
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t part = 0; part < kPanelVectors; ++part)
        vectors(panel + row * kPanelColumns)[part] = sums[row][part];
    }
  }

  SOFAI_KERNEL_TARGET static void add_outer(const WritableMatrixView& matrix, Span<Outer> terms) {
    for (std::size_t column = 0; column < matrix.columns; column += kPanelColumns) {
      float* panel = matrix.first + column / kPanelColumns * matrix.panel_stride;
      std::size_t row = 0;
      for (; row + kTileRows <= matrix.rows; row += kTileRows) {
        add_outer_tile<kTileRows>(panel + row * kPanelColumns, row, column, terms);
      }
      for (; row + 2 <= matrix.rows; row += 2)
        add_outer_tile<2>(panel + row * kPanelColumns, row, column, terms);
      if (row < matrix.rows) add_outer_tile<1>(panel + row * kPanelColumns, row, column, terms);
    }
  }

  // Two loops over the rows, so that the long chains of additions of several rows overlap.
  SOFAI_KERNEL_INLINE static void normalize_rows(const Norm norm, Span<Product> rows) {
    const std::size_t parts = norm.size / kLanes;
    const float share = 1.0f / norm.size;
    for (const Product row : rows) {
      InPlace* output = vectors(row.output);
      Vector total{};
      for (std::size_t part = 0; part < parts; ++part) {
        output[part] = vectors(row.start)[part] + vectors(row.input)[part];
        total += output[part];
      }
      const float mean = sum_of(total) * share;
      for (std::size_t part = 0; part < parts; ++part) output[part] -= mean;
    }
    for (const Product& row : rows) {
      InPlace* output = vectors(row.output);
      Vector squares{};
      for (std::size_t part = 0; part < parts; ++part) squares += output[part] * output[part];
      const float scale = 1 / std::sqrt(sum_of(squares) * share + norm.epsilon);
      for (std::size_t part = 0; part < parts; ++part) {
        output[part] = output[part] * scale * vectors(norm.gain)[part] + vectors(norm.shift)[part];
      }
    }
  }

  SOFAI_KERNEL_TARGET static void normalize(const Norm& norm, Span<Product> rows) {
    // The usual width is given as a constant, so that the compiler unrolls the loops over a row.
    if (norm.size == kPanelColumns) {
      normalize_rows({norm.gain, norm.shift, kPanelColumns, norm.epsilon}, rows);
    } else {
      normalize_rows(norm, rows);
    }
  }

  // Takes the tokens in pairs, which halves the chain of comparisons that wait for each other.
  SOFAI_KERNEL_TARGET static void maximum(const TokenRows& rows, Span<std::uint32_t> tokens,
                                          float* output) {
    for (std::size_t first = 0; first < rows.size; first += kWidestVector) {
      const std::size_t offset = rows.offset + first;
      Vector highest[kLineVectors] = {};
      for (std::size_t index = 0; index < tokens.size(); index += 2) {
        const std::size_t partner = std::min(index + 1, tokens.size() - 1);
        const InPlace* values = vectors(rows.rows[rows.colours[tokens[index]]] + offset);
        const InPlace* others = vectors(rows.rows[rows.colours[tokens[partner]]] + offset);
        for (std::size_t part = 0; part < kLineVectors; ++part) {
          Vector higher = values[part];
          const Vector other = others[part];
          raise_to(higher, other);
          raise_to(highest[part], higher);
        }
      }
      for (std::size_t part = 0; part < kLineVectors; ++part) {
        vectors(output + first)[part] = highest[part];
      }
    }
  }

  SOFAI_KERNEL_TARGET static void add_and_rectify(Span<const float*> terms, std::size_t size,
                                                  float* total) {
    for (std::size_t part = 0; part < size / kLanes; ++part) {
      Vector sum = vectors(total)[part];
      for (const float* term : terms) sum += vectors(term)[part];
      raise_to(sum, Vector{});
      vectors(total)[part] = sum;
    }
  }

  SOFAI_KERNEL_TARGET static float dot(const float* first, const float* second, std::size_t size) {
    Vector total{};
    for (std::size_t part = 0; part < size / kLanes; ++part) {
      total += vectors(first)[part] * vectors(second)[part];
    }
    return sum_of(total);
  }

  SOFAI_KERNEL_TARGET static double saturate(std::size_t rounds) {
    constexpr std::size_t kSums = 12;  // enough for two multipliers, and within 16 registers
    volatile float unknown = 0.5f;     // so that the compiler can neither fold nor drop the work
    const Vector factor = Vector{} + unknown;
    Vector sums[kSums];
    for (Vector& sum : sums) sum = Vector{} + unknown;
    for (std::size_t round = 0; round < rounds; ++round) {
      for (Vector& sum : sums) sum = sum * factor + factor;
    }
    for (const Vector& sum : sums) unknown = sum_of(sum);
    return static_cast<double>(rounds) * kSums * kLanes;
  }

  static constexpr Kernel named(const char* name) {
    return {name, multiply, add_outer, normalize, maximum, add_and_rectify, dot, saturate};
  }
};

}  // namespace
}  // namespace sofai
