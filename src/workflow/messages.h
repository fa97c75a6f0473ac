#pragma once

#include <cstdio>
#include <exception>
#include <string>

#include "support/failure.h"

// Standard output is the program's, so all that loopglass says around a run goes to standard error.
namespace loopglass::workflow {

/// One write a line, so that the lines of several ranks do not mix.
inline void say(const std::string& sentence) {
  std::fputs(("loopglass: " + sentence + '\n').c_str(), stderr);
}
inline void warn(const std::string& sentence) { say("warning: " + sentence); }

/// The recording is safe by now, so a later step that fails costs only itself.
template <class Step>
void attempt(const std::string& what, Step step) {
  try {
    step();
  } catch (const std::exception& error) {
    warn(what + " failed: " + describe_failure(error));
  }
}

}  // namespace loopglass::workflow
