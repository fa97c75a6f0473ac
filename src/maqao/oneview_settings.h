#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "maqao/oneview_config.h"

namespace loopglass::maqao {

/// The last value of each of ONE View's settings, from its command line and its configuration file. A setting
/// that is empty counts as not given. The getters throw Error for a value of the wrong kind.
class Settings {
 public:
  /// One word, such as "-R1", "--mpi-command=srun" or "xp=run1".
  void add_option(const std::string& argument);
  /// `origin` is where it stands, for messages.
  void add_config(const Config& config, const std::string& origin);
  void forget(const std::string& key) { by_key_.erase(key); }

  /// Throws Error, naming every setting that is not supported. Returns a note on those that have no effect.
  std::vector<std::string> check_support() const;

  bool has(const std::string& key) const { return by_key_.contains(key); }
  const std::string& spelling(const std::string& key) const { return by_key_.at(key).spelling; }
  /// "true" for a bare option; a list has commas between its items.
  std::string raw(const std::string& key) const;
  std::string text(const std::string& key) const;
  bool flag(const std::string& key) const;
  std::optional<double> number(const std::string& key, double least, double most,
                               std::string_view expected) const;
  std::optional<unsigned> count(const std::string& key) const;
  /// On the command line a table is written in Lua or JSON. Null if it is not given.
  Json table(const std::string& key) const;
  /// A variable with no value is to be removed.
  const std::map<std::string, std::optional<std::string>>& variables() const { return variables_; }

  [[noreturn]] void reject(const std::string& key, std::string_view expected) const;

 private:
  struct Setting {
    std::string spelling;  // As the user wrote it, without its value.
    Json value;
    bool may_be_helper = false;  // A Lua script's variable need not be a setting.
  };

  void add(const std::string& key, const Setting& setting);
  void add_variables(const Json& variables, const std::string& spelling);
  void set_variable(const std::string& name, const Json& value, const std::string& spelling);

  std::map<std::string, Setting> by_key_;
  std::map<std::string, std::optional<std::string>> variables_;
};

/// As the command line would give it.
std::string as_text(const Json& value);

/// The pieces that are not empty.
std::vector<std::string> pieces_of(std::string_view text, char separator);

}  // namespace loopglass::maqao
