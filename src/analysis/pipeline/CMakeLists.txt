loopglass_module(pipeline USES support isa flow machine dataflow)
