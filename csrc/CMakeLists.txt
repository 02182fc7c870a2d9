# The module sofai._native. setup.py configures and builds this; docs/contributing.md says how.
cmake_minimum_required(VERSION 3.26)
project(sofai LANGUAGES CXX)

option(SOFAI_WERROR "Treat warnings as errors" OFF)
option(SOFAI_JOIN_FOLDERS "Compile each folder as one file, which suits a single build" OFF)
set(SOFAI_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined or thread")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Without any optimisation, the seeded random tests would take too long under a sanitizer.
set(CMAKE_CXX_FLAGS_DEBUG "-Og -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

include_directories(.)
add_compile_options(-Wall -Wextra $<$<BOOL:${SOFAI_WERROR}>:-Werror>)
if(SOFAI_SANITIZE)
  add_compile_options(-fsanitize=${SOFAI_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SOFAI_SANITIZE})
endif()
if(SOFAI_SANITIZE MATCHES "address")
  add_compile_definitions(SOFAI_ADDRESS_SANITIZER)
elseif(SOFAI_SANITIZE MATCHES "thread")
  add_compile_definitions(SOFAI_THREAD_SANITIZER)
endif()
if(APPLE)
  add_compile_definitions(_XOPEN_SOURCE _DARWIN_C_SOURCE)  # for <ucontext.h>
  add_compile_options(-Wno-deprecated-declarations)
endif()

file(GLOB core_sources */*.cpp)
file(GLOB binding_sources bindings/*.cpp)
list(REMOVE_ITEM core_sources ${binding_sources})

# The bindings take longest, so they start first.
add_library(bindings OBJECT ${binding_sources})
target_link_libraries(bindings PRIVATE pybind11::module)
add_library(core OBJECT ${core_sources})

pybind11_add_module(_native NO_EXTRAS $<TARGET_OBJECTS:bindings> $<TARGET_OBJECTS:core>)
target_link_libraries(_native PRIVATE Threads::Threads)
# Only the entry is exported, so that the module's own `new` and `delete` serve it and nothing else.
if(APPLE)
  target_link_options(_native PRIVATE LINKER:-exported_symbol,_PyInit__native)
else()
  target_link_options(_native PRIVATE LINKER:--version-script=${CMAKE_SOURCE_DIR}/bindings/exports.map)
endif()

if(SOFAI_JOIN_FOLDERS)
  # The files of a folder share most of their headers and templates, so this halves the work.
  foreach(source IN LISTS core_sources binding_sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  # GCC takes a file that another includes for a header, where anonymous namespaces are suspect.
  target_compile_options(core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  target_compile_options(bindings PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  # Each kernel defines the same macro in its own way.
  file(GLOB separate_sources policy/kernel.cpp policy/kernel_avx*.cpp bindings/allocator.cpp)
  set_source_files_properties(${separate_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(bindings core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
else()
  target_precompile_headers(core PRIVATE
    <algorithm> <chrono> <cmath> <functional> <map> <memory> <optional> <stdexcept> <string>
    <string_view> <unordered_map> <vector>)
  target_precompile_headers(bindings PRIVATE <pybind11/pybind11.h> <pybind11/stl.h>)
  set_source_files_properties(bindings/allocator.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()
