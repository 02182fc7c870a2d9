// Sends every `new` and `delete` of this module through support/memory.h. The module exports none
// of these, so the rest of the process keeps its own. Both rest on malloc, so a block may pass
// between the two.
#include <new>
#include <string>

#include "support/memory.h"

void* operator new(std::size_t bytes) { return sofai::allocate(bytes); }
void* operator new[](std::size_t bytes) { return sofai::allocate(bytes); }

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return sofai::allocate_aligned(bytes, static_cast<std::size_t>(alignment));
}

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  try {
    return sofai::allocate(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void operator delete(void* block) noexcept { sofai::deallocate(block); }
void operator delete[](void* block) noexcept { sofai::deallocate(block); }
void operator delete(void* block, std::size_t) noexcept { sofai::deallocate(block); }
void operator delete[](void* block, std::size_t) noexcept { sofai::deallocate(block); }
void operator delete(void* block, std::align_val_t) noexcept { sofai::deallocate(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
  sofai::deallocate(block);
}
void operator delete(void* block, const std::nothrow_t&) noexcept { sofai::deallocate(block); }

// The standard library's own copy of this code would allocate without counting.
#ifdef __GLIBCXX__
template class std::basic_string<char>;
#endif
