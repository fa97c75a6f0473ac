loopglass_module(advice USES support experiment binary isa flow machine quality profile)
