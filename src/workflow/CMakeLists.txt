loopglass_module(workflow USES support experiment binary isa flow machine launch sample count import quality profile
  profile_builder compare advisor report maqao)
