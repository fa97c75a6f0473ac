loopglass_module(flow USES support binary isa)
