/* Built under several names, given by -DPLUGIN, which all load at the same address. */
#include "burn.h"

#define NAMED(name) BURNER(name)
NAMED(PLUGIN)
