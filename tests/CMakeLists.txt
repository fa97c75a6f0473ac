find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(harness STATIC harness/scratch.cpp)
target_include_directories(harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(harness PUBLIC loopglass_support GTest::gmock GTest::gtest_main rapidcheck)
# Test code is not worth optimizing: it doubles the time to compile it.
target_compile_options(harness PUBLIC -O0)

# tests/NAME holds the unit tests of src/NAME.
add_custom_target(unit_tests)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE loopglass_${folder} harness)
    loopglass_use_precompiled(${folder}_tests tests)
    add_dependencies(unit_tests ${folder}_tests)
    add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1;LOOPGLASS_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
  endif()
endforeach()

if(LOOPGLASS_FUZZ)
  add_subdirectory(fuzz)
endif()
