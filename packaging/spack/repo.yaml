repo:
  namespace: loopglass
