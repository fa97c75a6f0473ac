loopglass_module(advisor USES support experiment binary isa flow machine dataflow quality model profile toolchain rules)
