loopglass_module(count USES agent support experiment binary isa flow record)
