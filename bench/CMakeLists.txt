# Benchmarks that need a compiled driver. The rest are scripts beside this file.

add_executable(decoding_driver decoding_driver.cpp)
target_link_libraries(decoding_driver PRIVATE loopglass_flow)

add_executable(synthetic_job synthetic_job.cpp)
target_link_libraries(synthetic_job PRIVATE loopglass_experiment)

add_executable(full_node full_node.cpp)
target_link_libraries(full_node PRIVATE loopglass_sample)
