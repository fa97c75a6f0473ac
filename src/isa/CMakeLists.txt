loopglass_module(isa USES support)
