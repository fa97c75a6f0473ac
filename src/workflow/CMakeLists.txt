loopglass_module(workflow USES support experiment binary isa flow machine quality record count import profile advice report)
