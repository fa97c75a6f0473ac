#include <chrono>
#include <cstdlib>
#include <lua.hpp>
#include <map>
#include <memory>

#include "code/binary/isolation.h"
#include "maqao/oneview_config.h"
#include "support/error.h"
#include "support/invariant.h"

namespace loopglass::maqao {
namespace {

constexpr std::chrono::seconds cpu_limit{2};
constexpr std::size_t memory_limit_bytes = std::size_t{32} << 20;
constexpr std::size_t most_table_entries = 4096;

void* allocate(void* used_bytes, void* block, std::size_t old_size, std::size_t size) {
  std::size_t& used = *static_cast<std::size_t*>(used_bytes);
  if (block == nullptr) old_size = 0;  // Lua passes the new object's type in it.
  if (size == 0) {
    std::free(block);
    used -= old_size;
    return nullptr;
  }
  void* moved = size <= memory_limit_bytes - (used - old_size) ? std::realloc(block, size) : nullptr;
  if (moved != nullptr) used += size - old_size;
  return moved;
}

int read_variable(lua_State* lua) {
  lua_pushstring(lua, std::getenv(luaL_checkstring(lua, 1)));
  return 1;
}

/// The libraries io, os, package and debug are not even linked.
void open_harmless_libraries(lua_State* lua) {
  luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
  luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
  luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
  luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);
  for (const char* name : {"dofile", "loadfile", "load"}) {
    lua_pushnil(lua);
    lua_setglobal(lua, name);
  }
  lua_register(lua, "print", [](lua_State*) { return 0; });
  lua_newtable(lua);
  lua_pushcfunction(lua, read_variable);
  lua_setfield(lua, -2, "getenv");
  lua_setglobal(lua, "os");
  lua_settop(lua, 0);
}

/// Copies Lua's values. It calls nothing that can raise a Lua error, which would skip our destructors.
class ValueReader {
 public:
  explicit ValueReader(lua_State* lua) : lua_(lua) {}

  Json top_value(int depth) {
    spend(1);
    switch (lua_type(lua_, -1)) {
      case LUA_TBOOLEAN: return lua_toboolean(lua_, -1) != 0;
      case LUA_TNUMBER:
        return lua_isinteger(lua_, -1) != 0 ? Json(lua_tointeger(lua_, -1)) : Json(lua_tonumber(lua_, -1));
      case LUA_TSTRING: return text_at(-1);
      case LUA_TTABLE: return top_table(depth);
      default: return nullptr;
    }
  }

 private:
  void spend(std::size_t bytes) {
    if (bytes > bytes_left_) fail("its settings are larger than 1 MiB, the limit");
    bytes_left_ -= bytes;
  }

  std::string text_at(int index) {
    spend(lua_rawlen(lua_, index));
    return lua_tostring(lua_, index);
  }

  /// Lua's order is arbitrary, so entries are sorted.
  Json top_table(int depth) {
    if (depth > deepest_nesting || lua_checkstack(lua_, 2) == 0)
      fail("it nests deeper than {} levels, which is the limit", deepest_nesting);
    std::map<lua_Integer, Json> items;
    std::map<std::string, Json> members;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (lua_isinteger(lua_, -2) != 0) items[lua_tointeger(lua_, -2)] = top_value(depth + 1);
      if (lua_type(lua_, -2) == LUA_TSTRING) members[text_at(-2)] = top_value(depth + 1);
      if (items.size() + members.size() > most_table_entries)
        fail("a table has more than {} entries, the limit", most_table_entries);
    }
    if (items.empty()) return members;
    Json list = Json::array();
    for (auto& [index, item] : items) list.push_back(std::move(item));
    if (!members.empty()) list.push_back(members);
    return list;
  }

  lua_State* lua_;
  std::size_t bytes_left_ = largest_config_bytes;
};

Json globals_after(std::string_view script) {
  std::size_t used_bytes = 0;
  const std::unique_ptr<lua_State, decltype(&lua_close)> state(lua_newstate(allocate, &used_bytes),
                                                               lua_close);
  lua_State* lua = state.get();
  open_harmless_libraries(lua);
  // The script's globals go into a table of their own, behind which it finds the libraries.
  lua_newtable(lua);
  lua_newtable(lua);
  lua_pushglobaltable(lua);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  int status = luaL_loadbufferx(lua, script.data(), script.size(), "=line", "t");
  if (status == LUA_OK) {
    lua_pushvalue(lua, -2);
    lua_setupvalue(lua, -2, 1);
    status = lua_pcall(lua, 0, 0, 0);
  }
  if (status == LUA_ERRMEM) fail("it needs more than {} MiB of memory, the limit", memory_limit_bytes >> 20);
  if (status != LUA_OK) {
    fail("{}{}", lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "it raised an error",
         status == LUA_ERRRUN
             ? ". A configuration has string, table, math and os.getenv, but no files or commands"
             : "");
  }
  Json globals = ValueReader(lua).top_value(0);
  if (!globals.is_object()) fail("it has global variables with no name");
  return globals;
}

}  // namespace

Json run_lua(std::string_view script, const std::string& name) {
  // In a process of its own, since no hook can stop Lua in the middle of matching a pattern.
  const auto work = [&](ByteWriter& out) {
    Json globals_or_reason;
    try {
      globals_or_reason = globals_after(script);
    } catch (const Error& error) {
      globals_or_reason = error.what();
    }
    out.append(Json::to_cbor(globals_or_reason));
  };
  const auto start = std::chrono::steady_clock::now();
  Json result;
  try {
    result = Json::from_cbor(binary::run_isolated(work, cpu_limit));
  } catch (const Error&) {
    ensure(std::chrono::steady_clock::now() - start > cpu_limit / 2,
           "Lua starts, and only its time limit ends it");
    fail("{} ran for more than {} seconds, the limit for a configuration. Look for an endless loop.", name,
         cpu_limit.count());
  }
  if (result.is_string()) fail("Cannot use {} as Lua: {}.", name, result.get<std::string>());
  return result;
}

}  // namespace loopglass::maqao
