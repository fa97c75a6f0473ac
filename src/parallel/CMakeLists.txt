find_package(TBB REQUIRED)

loopglass_module(parallel)
target_link_libraries(loopglass_parallel PRIVATE TBB::tbb)
