#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace loopglass::report::page {

/// JSON that the page unpacks when a view first asks for it by name.
struct Part {
  std::string name;
  std::string json;
};

struct Page {
  std::string kind;  // Chooses the views: see web/src/main.tsx.
  std::string title;
  std::string plain_text;  // Shown where scripts do not run, as in a mail reader's preview.
  std::vector<Part> parts;
};

/// One HTML file that holds the data, the script and the styles, and may not touch the network.
void write_page(std::ostream& out, const Page& page);

}  // namespace loopglass::report::page
