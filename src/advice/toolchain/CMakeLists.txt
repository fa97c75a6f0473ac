loopglass_module(toolchain USES support binary isa machine)

find_package(ZLIB REQUIRED)
target_link_libraries(loopglass_toolchain PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
loopglass_use_llvm(loopglass_toolchain remarks)
