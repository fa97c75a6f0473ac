loopglass_module(observed USES support isa flow machine dataflow)
