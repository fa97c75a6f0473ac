loopglass_module(support)
target_link_libraries(loopglass_support PUBLIC fmt::fmt Threads::Threads)
