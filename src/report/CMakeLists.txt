loopglass_module(report USES support experiment binary isa flow machine quality profile advice)
target_link_libraries(loopglass_report PUBLIC nlohmann_json::nlohmann_json)
