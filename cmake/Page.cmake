# Bundles web/ into page.js and page.css, for `assembly_file` to embed. Each step runs only when its inputs change.
function(loopglass_embed_page assembly_file)
  find_program(NODE NAMES node nodejs REQUIRED)
  find_program(NPM npm REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)

  add_custom_command(
    OUTPUT ${bundle}/page.js ${bundle}/page.css
    COMMAND ${CMAKE_COMMAND} -DNPM=${NPM} -P ${PROJECT_SOURCE_DIR}/cmake/InstallPagePackages.cmake
    COMMAND ${NODE} bundle.js ${bundle}
    WORKING_DIRECTORY ${web}
    DEPENDS ${sources} ${web}/bundle.js ${web}/tsconfig.json ${web}/package-lock.json
    COMMENT "Bundling the report page"
    VERBATIM)
  set_source_files_properties(${assembly_file} PROPERTIES
    OBJECT_DEPENDS "${bundle}/page.js;${bundle}/page.css"
    COMPILE_DEFINITIONS "PAGE_SCRIPT=\"${bundle}/page.js\";PAGE_STYLES=\"${bundle}/page.css\"")
endfunction()
