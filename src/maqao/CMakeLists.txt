loopglass_module(maqao USES support)
target_link_libraries(loopglass_maqao PRIVATE nlohmann_json::nlohmann_json)
