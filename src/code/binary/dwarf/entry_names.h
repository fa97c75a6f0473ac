#pragma once

#include "code/binary/dwarf/sources.h"
#include "code/binary/symbol_name.h"

namespace loopglass::binary::dwarf {

/// The declaration at the end of an entry's chain of origins, which lies in its class, namespace or module.
llvm::DWARFDie declaration_of(Sources& sources, llvm::DWARFDie entry);

/// Names a function by the entries around its declaration. That is far quicker than demangling, and gcc gives
/// lambdas no symbol to demangle.
ShortName name_of(Sources& sources, const llvm::DWARFDie& function);

}  // namespace loopglass::binary::dwarf
