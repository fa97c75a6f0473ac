loopglass_module(compare USES support experiment binary isa flow machine dataflow pipeline observed quality profile)

find_package(Boost REQUIRED CONFIG)
target_link_libraries(loopglass_compare PRIVATE Boost::headers)
