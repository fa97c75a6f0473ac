pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

loopglass_module(experiment USES support)
target_link_libraries(loopglass_experiment PRIVATE PkgConfig::zstd)
