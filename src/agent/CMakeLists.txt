# Code that is loaded into the user's process. Other folders see only its shared-memory layouts.
add_library(loopglass_agent INTERFACE)
