#include "report/page/shell.h"

#include <llvm/Support/Base64.h>

#include "parallel/parallel_for.h"
#include "report/archive.h"
#include "report/markup.h"

// From bundle.S.
extern "C" const char loopglass_page_script[];
extern "C" const char loopglass_page_styles[];

namespace loopglass::report::page {

void write_page(std::ostream& out, const Page& page) {
  out << R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
)";
  out << "<title>" << escape_markup(page.title) << " - loopglass</title>\n";
  out << "<style>" << loopglass_page_styles << "</style>\n</head>\n";
  out << "<body data-kind=\"" << escape_markup(page.kind) << "\">\n<div id=\"page\"></div>\n";
  out << "<noscript><pre>" << escape_markup(page.plain_text) << "</pre></noscript>\n";
  // Base64 has no markup in it, whatever the names and sources hold.
  std::vector<std::string> packed(page.parts.size());
  parallel_for(packed.size(),
               [&](std::size_t index) { packed[index] = llvm::encodeBase64(gzip(page.parts[index].json)); });
  for (std::size_t index = 0; const Part& part : page.parts) {
    out << R"(<script type="application/gzip" id="part-)" << escape_markup(part.name) << "\">"
        << packed[index++] << "</script>\n";
  }
  out << "<script>" << loopglass_page_script << "</script>\n</body>\n</html>\n";
}

}  // namespace loopglass::report::page
