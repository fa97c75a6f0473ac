loopglass_module(compare USES support experiment binary isa flow machine dataflow pipeline observed quality profile)
