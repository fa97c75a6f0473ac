// The page of a comparison, which holds its JSON.
#include <sstream>

#include "report/compare/columns.h"
#include "report/compare/writers.h"
#include "report/json.h"
#include "report/page/shell.h"
#include "support/text.h"

namespace loopglass::report::compare {

void write_html(std::ostream& out, const Comparison& comparison) {
  const Columns columns = columns_of(comparison);
  std::ostringstream text;
  write_text(text, comparison, {});
  std::ostringstream json;
  write_json(json, comparison);
  std::vector<std::string> names;
  names.reserve(comparison.variants.size());
  for (const profile::compare::Variant& variant : comparison.variants) names.push_back(variant.name);
  const Json definitions = {{"once", columns_json(columns.once)},
                            {"by_run", columns_json(columns.by_run)},
                            {"by_variant", columns_json(columns.by_variant)}};
  page::write_page(out, {.kind = "compare",
                         .title = join(names, ", "),
                         .plain_text = std::move(text).str(),
                         .parts = {{"comparison", std::move(json).str()}, {"columns", dump(definitions)}}});
}

}  // namespace loopglass::report::compare
