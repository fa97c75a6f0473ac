loopglass_module(advice USES support experiment binary isa flow machine dataflow pipeline observed quality profile)

find_package(ZLIB REQUIRED)
target_link_libraries(loopglass_advice PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
loopglass_use_llvm(loopglass_advice remarks)
