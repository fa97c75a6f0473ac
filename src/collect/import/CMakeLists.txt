loopglass_module(import USES support experiment sample)
target_link_libraries(loopglass_import PRIVATE PkgConfig::zstd)
