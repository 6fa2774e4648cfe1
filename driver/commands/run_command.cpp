// `poly8 run`. Only the program's own output goes to stdout.
#include <fmt/core.h>
#include <png.h>
#include <unistd.h>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/reports/report.hpp"
#include "support/host/files.hpp"
#include "support/host/output_files.hpp"
#include "support/host/process.hpp"
#include "support/internal_error.hpp"
#include "vm/format/file.hpp"

namespace poly8::driver {
namespace {

std::string encodePng(const Screen& screen) {
    png_image image{
        .version = PNG_IMAGE_VERSION, .width = screen.width, .height = screen.height, .format = PNG_FORMAT_GRAY};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    ensure(png_image_write_to_memory(&image, bytes.data(), &size, 0, screen.pixels.data(), 0, nullptr) != 0,
           image.message);
    return bytes.substr(0, size);
}

bool loadBytecode(Compilation& compilation, const std::string& path) {
    const auto bytes = readBinary(path, {}, compilation.sources, compilation.diagnostics);
    if (!bytes) return false;
    std::string fault;
    compilation.bytecode = vm::deserialize(*bytes, fault);
    compilation.machine.cpu = Cpu::Vm;
    if (!compilation.bytecode)
        compilation.diagnostics.error({}, fmt::format("'{}' {}", path, bytes->empty() ? "is empty" : fault));
    return compilation.bytecode.has_value();
}

bool prepare(Compilation& compilation, const Options& options) {
    const std::string& path = options.paths[0];
    if (path.ends_with(".p8vm")) return loadBytecode(compilation, path);
    if (!compilation.loadFile(path) || !canExecute(compilation)) return false;
    if (compilation.machine.cpu != Cpu::Vm && (options.frames != 0 || !options.screenshot.empty()))
        compilation.diagnostics.error({}, "--screenshot and --frames need a virtual target");
    return compilation.advanceTo(Stage::Generated);
}

int runProgram(Compilation& compilation, const Options& options) {
    if (!prepare(compilation, options)) return kFailure;
    report(compilation.diagnostics, compilation.sources, options.report);
    // The VM counts its steps only under a limit.
    const uint64_t limit = options.stepLimit == 0 && options.cycles ? INT64_MAX : options.stepLimit;
    const bool isWatched = isatty(STDOUT_FILENO) != 0 && options.frames == 0 && options.screenshot.empty();
    StandardConsole console;
    const Execution execution = execute(
        compilation,
        {.folder = options.programFolder, .frameLimit = options.frames, .realTime = isWatched, .stepLimit = limit},
        console);
    console.flush();
    compilation.log.phaseEnded("run");
    const Outcome& outcome = execution.outcome;
    fmt::print(stderr, "{}", execution.fault);
    if (options.cycles) fmt::print(stderr, "{} {}\n", outcome.steps, costUnit(compilation.machine));
    if (!options.screenshot.empty() && outcome.screen.pixels.empty())
        compilation.diagnostics.error({}, "there is no screenshot, because the program did not switch graphics on");
    else if (!options.screenshot.empty())
        writeOutputs({{options.screenshot, encodePng(outcome.screen)}}, compilation.sources.inputs(),
                     compilation.diagnostics);
    return outcome.status;
}

int runInEmulator(Options options) {
    const TemporaryFolder folder;
    options.command = Command::Build;
    options.outputFolder = folder.path;
    options.summary = options.compile.hosted = options.compile.settings.checks = options.compile.settings.asserts =
        false;
    return build(options);
}

}  // namespace

int run(const Options& options) {
    if (options.emulator && !options.paths[0].ends_with(".p8vm")) return runInEmulator(options);
    Compilation compilation(options.compile, Log(options.verbose));
    return reporting(compilation.diagnostics, compilation.sources, options.report,
                     [&] { return runProgram(compilation, options); });
}

}  // namespace poly8::driver
