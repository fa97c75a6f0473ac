loopglass_module(binary USES support)
