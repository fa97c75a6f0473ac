loopglass_module(launch USES support experiment)
