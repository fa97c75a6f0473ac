#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/columns.h"

// The little of XLSX that plain tables need. Debian's libxlsxwriter comes only as a shared library, which
// needs OpenSSL and glibc 2.34, so the portable tarball could not carry it.
namespace loopglass::report {

struct Heading {
  std::string title;
  Unit unit = Unit::text;
};

struct Sheet {
  std::string name;  // Without quotes or punctuation.
  std::vector<Heading> headings;
  std::vector<std::vector<Value>> rows;
};

/// Each sheet has frozen headings and filters. Text is always text, never a formula.
std::string make_workbook(std::span<const Sheet> sheets);

}  // namespace loopglass::report
