cmake_minimum_required(VERSION 3.25)
project(loopglass VERSION 0.1.0 DESCRIPTION "Which loops take the time, why, and what to change" LANGUAGES C CXX ASM)

option(LOOPGLASS_TESTS "Build the tests and benchmarks" ON)
option(LOOPGLASS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(LOOPGLASS_FUZZ "Build the fuzzers, with Clang" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Precompile.cmake)
include(cmake/Modules.cmake)

# In dependency order: a folder may use only those before it.
foreach(folder agent support experiment binary isa flow machine quality record count import profile advice report workflow cli)
  add_subdirectory(src/${folder})
endforeach()
include(cmake/Install.cmake)

if(LOOPGLASS_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
