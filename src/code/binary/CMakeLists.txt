find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

loopglass_module(binary USES support)
loopglass_use_llvm(loopglass_binary debuginfodwarf demangle)
target_link_libraries(loopglass_binary PRIVATE ZLIB::ZLIB LibLZMA::LibLZMA PkgConfig::ZSTD)
