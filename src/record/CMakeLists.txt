loopglass_module(record USES agent support experiment)
