loopglass_module(profile USES support experiment binary isa flow machine quality)
