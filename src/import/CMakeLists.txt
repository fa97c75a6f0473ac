loopglass_module(import USES support experiment record)
