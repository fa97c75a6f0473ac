loopglass_module(report USES support experiment binary isa flow machine quality profile advice)
