# The module sofai._native. setup.py configures and builds this; docs/contributing.md says how.
cmake_minimum_required(VERSION 3.26)
project(sofai LANGUAGES CXX)

option(SOFAI_WERROR "Treat warnings as errors" OFF)
option(SOFAI_JOIN_BINDINGS "Compile all bindings as one file, which suits a single build" OFF)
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

file(GLOB core_sources */*.cpp)
file(GLOB binding_sources bindings/*.cpp)
list(REMOVE_ITEM core_sources ${binding_sources})

add_library(core OBJECT ${core_sources})
target_precompile_headers(core PRIVATE
  <algorithm> <chrono> <cmath> <functional> <map> <memory> <optional> <stdexcept> <string>
  <string_view> <unordered_map> <vector>)

pybind11_add_module(_native NO_EXTRAS ${binding_sources})
target_link_libraries(_native PRIVATE core Threads::Threads)
if(SOFAI_JOIN_BINDINGS)
  # Most of the time for a file of bindings goes into pybind11's templates, which they all share.
  set_target_properties(_native PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
else()
  target_precompile_headers(_native PRIVATE <pybind11/pybind11.h> <pybind11/stl.h>)
endif()
