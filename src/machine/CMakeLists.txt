loopglass_module(machine USES support isa)
