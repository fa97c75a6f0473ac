loopglass_module(profile USES support experiment binary isa flow machine quality)

find_package(TBB REQUIRED)
target_link_libraries(loopglass_profile PRIVATE TBB::tbb)
