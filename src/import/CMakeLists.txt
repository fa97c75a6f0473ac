loopglass_module(import USES support experiment record)
target_link_libraries(loopglass_import PRIVATE PkgConfig::zstd nlohmann_json::nlohmann_json)
