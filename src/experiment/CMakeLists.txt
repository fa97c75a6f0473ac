loopglass_module(experiment USES support)
