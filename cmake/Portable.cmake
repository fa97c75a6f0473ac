# Links against the old glibc of a conda environment, which scripts/package makes. Only the link differs from an
# ordinary build, so ccache supplies every object.
set(LOOPGLASS_PORTABLE_PREFIX "" CACHE PATH "A conda environment with an old glibc, and libraries built for it")
if(NOT LOOPGLASS_PORTABLE_PREFIX)
  return()
endif()

set(sysroot ${LOOPGLASS_PORTABLE_PREFIX}/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
# The system's shared libraries only lend their names to the link. Bundle.cmake ships the environment's.
add_link_options(-B${sysroot}/usr/lib64 -L${sysroot}/usr/lib64 LINKER:--sysroot=${sysroot},--allow-shlib-undefined)

add_library(newer_glibc STATIC packaging/glibc_2_28.c)
set_target_properties(newer_glibc PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
# These come last in each link. Before 2.34, glibc keeps threads, dlopen and timers in libraries of their own.
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " ${PROJECT_BINARY_DIR}/libnewer_glibc.a -lpthread -ldl -lrt")
link_libraries(newer_glibc)  # So that it is built first.

set(CPACK_LOOPGLASS_PORTABLE_LIBRARIES ${LOOPGLASS_PORTABLE_PREFIX}/lib)
set(CPACK_LOOPGLASS_OLD_GLIBC ${sysroot}/lib64)
