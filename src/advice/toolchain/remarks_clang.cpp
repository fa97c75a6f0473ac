#include <llvm/Remarks/Remark.h>
#include <llvm/Remarks/RemarkParser.h>

#include "advice/toolchain/remarks.h"
#include "support/error.h"
#include "support/files.h"

namespace loopglass::advice {

void read_clang_remarks(const std::filesystem::path& file, const RemarkSink& sink) {
  const auto reject = [&](llvm::Error error) {
    llvm::consumeError(std::move(error));
    fail(
        "{} is not a whole optimization record of clang, so some of its remarks are left out. Build that "
        "file again.",
        file.string());
  };
  const std::string text = read_file(file);
  if (text.empty()) return;
  auto parser = llvm::remarks::createRemarkParser(llvm::remarks::Format::YAML, text);
  if (!parser) reject(parser.takeError());
  for (;;) {
    auto remark = (*parser)->next();
    if (remark.errorIsA<llvm::remarks::EndOfFileError>()) return llvm::consumeError(remark.takeError());
    if (!remark) reject(remark.takeError());
    if (const auto& place = (*remark)->Loc; place && (*remark)->PassName == "loop-vectorize") {
      sink(place->SourceFilePath, place->SourceLine, (*remark)->getArgsAsMsg());
    }
  }
}

}  // namespace loopglass::advice
