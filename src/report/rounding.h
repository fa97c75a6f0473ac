#pragma once

#include <cmath>

namespace loopglass::report {

/// To six digits, or a whole number if that keeps more: the rest is noise, and only lengthens the output.
inline double rounded(double figure) {
  if (figure == std::trunc(figure) || !std::isfinite(figure)) return figure;
  double scale = 1;
  while (std::abs(figure) * scale < 1e5 && scale < 1e15) scale *= 10;
  return std::round(figure * scale) / scale;
}

}  // namespace loopglass::report
