// The facts of a state in a few words, with a field of bits for each finite-domain variable.
#pragma once

#include "finite/variables.h"

namespace sofai {

class FinitePacking {
 public:
  FinitePacking(const GroundTask& task, const FiniteVariables& variables, Deadline& deadline);

  std::size_t words() const { return words_; }

  // These two take facts that effects set. Adding fails if another fact of the variable holds, and
  // such a state is on no plan.
  bool add(FactId fact, Word* packed) const {
    const Code& code = codes_[fact];
    const Word present = packed[code.word] & code.mask;
    packed[code.word] |= code.bits;
    return present == 0 || present == code.bits;
  }

  void remove(FactId fact, Word* packed) const {
    const Code& code = codes_[fact];
    if ((packed[code.word] & code.mask) == code.bits) packed[code.word] ^= code.bits;
  }

  // False if two facts of a variable hold.
  bool pack(const GroundState& state, Word* packed) const;

  void unpack(const Word* packed, FiniteValue* values) const {
    for (const Field& field : fields_) *values++ = packed[field.word] >> field.shift & field.mask;
  }

 private:
  struct Field {
    std::uint32_t word, shift;
    FiniteValue mask;
  };
  // All are 0 for a fact that has no variable.
  struct Code {
    Word mask, bits;
    std::uint32_t word;
  };

  std::size_t words_ = 1;
  Buffer<Field, FiniteId> fields_;
  Buffer<Code, FactId> codes_;
};

}  // namespace sofai
