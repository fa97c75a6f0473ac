# Precompiled headers halve a cold build, but ccache cannot share its results between checkouts. So they are
# for builds that start cold anyway, such as the sanitizers'.
option(LOOPGLASS_PRECOMPILE "Precompile the standard library's and GoogleTest's headers" OFF)

function(loopglass_define_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE sanitizers fmt::fmt Threads::Threads)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric> <optional>
    <ostream> <set> <span> <string> <unordered_map> <variant> <vector> <fmt/core.h> ${ARGN})
  add_dependencies(precompiled_headers ${name})
endfunction()

if(LOOPGLASS_PRECOMPILE)
  add_custom_target(precompiled_headers)
  loopglass_define_precompiled(precompiled_source)
  loopglass_define_precompiled(precompiled_tests <gmock/gmock.h> <gtest/gtest.h>)
  # The tests are compiled with GoogleTest's own definitions, and their header must agree.
  find_package(GTest REQUIRED)
  target_link_libraries(precompiled_tests PRIVATE GTest::gmock)
endif()

# `kind` is source or tests.
function(loopglass_use_precompiled target kind)
  if(LOOPGLASS_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM precompiled_${kind})
  endif()
endfunction()
