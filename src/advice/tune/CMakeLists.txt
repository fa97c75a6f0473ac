loopglass_module(tune USES support experiment binary isa machine agent launch profile compare toolchain rules advisor)
