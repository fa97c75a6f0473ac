# What `cmake --install` and the packages hold. The agents are installed by src/collect/agent.

# The tarball puts its libraries in this folder. An RPATH, unlike a RUNPATH, serves their dependencies too, and
# comes before the LD_LIBRARY_PATH that a cluster's modules set.
set(bundled_libraries lib/loopglass/bundled)
set_target_properties(loopglass PROPERTIES
  INSTALL_RPATH "$ORIGIN/../${bundled_libraries}"
  INSTALL_RPATH_USE_LINK_PATH ON
  BUILD_WITH_INSTALL_RPATH ON)
target_link_options(loopglass PRIVATE LINKER:--disable-new-dtags)

install(TARGETS loopglass RUNTIME DESTINATION bin)
install(FILES LICENSE README.md DESTINATION share/doc/loopglass OPTIONAL)
install(DIRECTORY docs examples DESTINATION share/doc/loopglass)
install(FILES packaging/modulefile DESTINATION share/modulefiles/loopglass RENAME ${PROJECT_VERSION})
install(DIRECTORY packaging/spack DESTINATION share/loopglass PATTERN __pycache__ EXCLUDE)

function(loopglass_install_manual kind folder name)
  set(file ${PROJECT_BINARY_DIR}/${folder}/${name})
  add_custom_command(OUTPUT ${file} DEPENDS loopglass VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${folder}
    COMMAND loopglass manual ${kind} > ${file})
  target_sources(manual PRIVATE ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_target(manual ALL)
  loopglass_install_manual(man share/man/man1 loopglass.1)
  loopglass_install_manual(bash share/bash-completion/completions loopglass)
  loopglass_install_manual(zsh share/zsh/vendor-completions _loopglass)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The loopglass project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME loopglass-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake)
set(CPACK_LOOPGLASS_BUNDLED_LIBRARIES ${bundled_libraries})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
