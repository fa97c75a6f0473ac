loopglass_module(count USES agent support experiment binary isa flow record)
target_link_libraries(loopglass_count PRIVATE ${ZYDIS})
