#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The folder that -xp names. It is one experiment, or for a study holds one for each run.
namespace loopglass::workflow::oneview_folder {

/// A new name, after the time.
std::string dated();

std::filesystem::path of_run(const std::filesystem::path& folder, std::size_t index);
/// The experiments of a study, its first run first.
std::vector<std::string> runs_in(const std::filesystem::path& folder);
std::filesystem::path report_file(const std::filesystem::path& folder, const std::string& format);

/// Scripts look for the page where ONE View leaves it, so it is copied there.
void copy_page_to_results(const std::filesystem::path& folder, const std::string& executable);

/// Throws Error if the folder holds an experiment or a study, unless `replace` allows its removal.
void make_way(const std::filesystem::path& folder, bool replace);

}  // namespace loopglass::workflow::oneview_folder
