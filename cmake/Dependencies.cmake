# Libraries that several folders share. One that a single folder uses is found in that folder.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Links LLVM's static components, which start in 2 ms where the shared library needs 16.
function(loopglass_use_llvm target)
  llvm_map_components_to_libnames(libraries ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(${target} PRIVATE ${libraries})
endfunction()
