loopglass_module(dataflow USES support isa flow)
