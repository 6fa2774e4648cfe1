// Compiles and runs many programs in one process, which halves the time that random programs take.
// Each line of input is `TARGET LEVEL CHECKS VERIFY FILE`, and the answer is 1 if FILE.p8 printed FILE.out, or else 0.
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <iterator>

#include "driver/execution.hpp"

namespace {

using namespace poly8;

constexpr unsigned kTimeoutSeconds = 20;

bool printsItsOutput(const driver::CompileOptions& options, const std::string& stem) {
    driver::Compilation compilation(options);
    if (!compilation.loadFile(stem + ".p8") || !compilation.advanceTo(driver::Stage::Generated)) return false;
    vm::StringConsole console;
    if (driver::execute(compilation, {}, console).outcome.status != 0) return false;
    std::ifstream expected(stem + ".out");
    return console.output == std::string(std::istreambuf_iterator<char>(expected), {});
}

}  // namespace

int main() {
    driver::CompileOptions options{.settings = {.asserts = true}, .hosted = true};
    Settings& settings = options.settings;
    std::string level;
    std::string stem;
    while (std::getline(std::cin >> options.target >> level >> settings.checks >> settings.verify >> std::ws, stem)) {
        settings.optimization = level == "O0"   ? Optimization::None
                                : level == "Os" ? Optimization::Size
                                                : Optimization::Speed;
        alarm(kTimeoutSeconds);
        std::cout << printsItsOutput(options, stem) << std::endl;
        alarm(0);
    }
}
