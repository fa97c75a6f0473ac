# Bundles web/ into a script and a style sheet, for `assembly_file` to embed. It works on a copy in the build folder, so
# a developer's own node_modules is left alone. Each step runs only when its inputs change.
function(loopglass_embed_page assembly_file)
  find_program(NODE NAMES node nodejs REQUIRED)
  find_program(NPM npm REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/web)
  set(installed ${copy}/node_modules/.package-lock.json)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
  foreach(name package.json package-lock.json tsconfig.json bundle.js)
    configure_file(${web}/${name} ${copy}/${name} COPYONLY)
  endforeach()

  add_custom_command(
    OUTPUT ${installed}
    COMMAND ${NPM} ci --omit=dev --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error
    WORKING_DIRECTORY ${copy}
    DEPENDS ${copy}/package-lock.json
    COMMENT "Installing the report page's packages"
    VERBATIM)
  add_custom_command(
    OUTPUT ${copy}/page.js ${copy}/page.css
    COMMAND ${CMAKE_COMMAND} -E rm -rf src
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/src src
    COMMAND ${NODE} bundle.js .
    WORKING_DIRECTORY ${copy}
    DEPENDS ${installed} ${sources} ${copy}/bundle.js ${copy}/tsconfig.json
    COMMENT "Bundling the report page"
    VERBATIM)
  set_source_files_properties(${assembly_file} PROPERTIES
    OBJECT_DEPENDS "${copy}/page.js;${copy}/page.css"
    COMPILE_DEFINITIONS "PAGE_SCRIPT=\"${copy}/page.js\";PAGE_STYLES=\"${copy}/page.css\"")
endfunction()
