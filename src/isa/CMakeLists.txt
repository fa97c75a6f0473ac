loopglass_module(isa USES support)
find_library(ZYDIS Zydis REQUIRED)
target_link_libraries(loopglass_isa PRIVATE ${ZYDIS})
loopglass_use_llvm(loopglass_isa mcdisassembler x86desc x86disassembler x86info aarch64desc aarch64disassembler aarch64info)
