// Any bytes as a main module, through the parser, the checker, the specializer and lowering. A user's mistake must end
// as a diagnostic that can be printed: an internal error is an uncaught exception here, and so a finding.
#include "driver/compilation.hpp"

using namespace poly8;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    const char* target = text.find("%asm") == std::string_view::npos ? "virtual" : "c64";
    driver::Compilation compilation({.target = target, .settings = {.checks = true, .asserts = true, .verify = true}});
    if (compilation.loadText("fuzz.p8", text)) compilation.advanceTo(driver::Stage::Lowered);
    for (const Diagnostic& diagnostic : compilation.diagnostics.all()) render(diagnostic, compilation.sources);
    return 0;
}
