# Static, so that the tarball needs no Lua, and no rank loads one more library.
find_library(LUA_LIBRARY NAMES liblua5.4.a liblua.a REQUIRED)
find_path(LUA_INCLUDE_DIR lua.hpp PATH_SUFFIXES lua5.4 REQUIRED)

loopglass_module(maqao USES support binary)
target_include_directories(loopglass_maqao SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(loopglass_maqao PRIVATE nlohmann_json::nlohmann_json ${LUA_LIBRARY} ${CMAKE_DL_LIBS})
