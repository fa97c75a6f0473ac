# CPack runs this on the staged files. It gives the tarball its shared libraries, and each package the licences of
# the other projects' code in it.
cmake_policy(VERSION 3.25)

set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
cmake_path(NORMAL_PATH prefix)
set(compiled_in llvm-22-dev libpfm4-dev libcli11-dev nlohmann-json3-dev libxxhash-dev libprotozero-dev
  libboost1.74-dev)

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
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  file(INSTALL ${real} DESTINATION ${prefix}/${CPACK_LOOPGLASS_BUNDLED_LIBRARIES} RENAME ${name} MESSAGE_NEVER)
  string(REGEX MATCH "/[^/]+/[^/]+$" last_parts ${real})
  execute_process(COMMAND dpkg-query --search *${last_parts} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^:]+):")
    add_licence(${CMAKE_MATCH_1})
  endif()
endforeach()
