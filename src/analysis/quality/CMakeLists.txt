loopglass_module(quality USES support binary isa flow machine dataflow pipeline observed)
