# Static, so that an installed loopglass knows the events of a cluster's CPUs wherever it is unpacked.
find_library(PFM_LIBRARY libpfm.a REQUIRED)

loopglass_module(record USES agent support experiment)
target_link_libraries(loopglass_record PRIVATE ${PFM_LIBRARY})
