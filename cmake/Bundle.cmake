# CPack runs this on the staged files. It gives the tarball its shared libraries, and each package the licences of
# the other projects' code in it.
cmake_policy(VERSION 3.25)

set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
cmake_path(NORMAL_PATH prefix)
set(compiled_in llvm-22-dev libpfm4-dev libcli11-dev nlohmann-json3-dev libxxhash-dev libprotozero-dev
  libboost1.74-dev liblua5.4-dev)

function(add_licence package)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  if(EXISTS ${licence})
    file(INSTALL ${licence} DESTINATION ${prefix}/share/doc/loopglass/licences RENAME ${package} MESSAGE_NEVER)
  endif()
endfunction()

foreach(package IN LISTS compiled_in)
  add_licence(${package})
endforeach()

if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

# glibc belongs to the target: its loader and libraries work only as a set.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${prefix}/bin/loopglass RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
set(bundled ${prefix}/${CPACK_LOOPGLASS_BUNDLED_LIBRARIES})
file(MAKE_DIRECTORY ${bundled})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  set(shipped ${real})
  if(CPACK_LOOPGLASS_OLD_GLIBC AND EXISTS ${CPACK_LOOPGLASS_PORTABLE_LIBRARIES}/${name})
    set(shipped ${CPACK_LOOPGLASS_PORTABLE_LIBRARIES}/${name})
  endif()
  execute_process(COMMAND strip --strip-unneeded ${shipped} -o ${bundled}/${name} COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "/[^/]+/[^/]+$" last_parts ${real})
  execute_process(COMMAND dpkg-query --search *${last_parts} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^:]+):")
    add_licence(${CMAKE_MATCH_1})
  endif()
endforeach()

# A library that needs a later glibc fails here, and not on a cluster. The cure is to name it in scripts/package.
if(CPACK_LOOPGLASS_OLD_GLIBC)
  file(GLOB loader ${CPACK_LOOPGLASS_OLD_GLIBC}/ld-linux*)
  execute_process(OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY COMMAND env LD_BIND_NOW=1
    ${loader} --library-path ${CPACK_LOOPGLASS_OLD_GLIBC} ${prefix}/bin/loopglass --version)
endif()
