find_package(CLI11 REQUIRED)

loopglass_module(cli EXCLUDE main.cpp
  USES support experiment binary machine launch sample count import profile profile_builder compare report
  maqao workflow)
target_link_libraries(loopglass_cli PRIVATE CLI11::CLI11)
target_compile_definitions(loopglass_cli PRIVATE LOOPGLASS_VERSION="${PROJECT_VERSION}")

add_executable(loopglass main.cpp)
target_link_libraries(loopglass PRIVATE loopglass_cli)
