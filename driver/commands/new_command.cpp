// `poly8 new`: copies the project in driver/resources/starter to a new folder, with the target filled in.
#include <fmt/core.h>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/compilation.hpp"
#include "driver/reports/resources.hpp"
#include "support/host/folders.hpp"
#include "support/host/output_files.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStarter = "starter/";

int writeProject(const Options& options, Sources& sources, Diagnostics& diagnostics) {
    const fs::path folder = options.argument;
    std::string target = options.compile.target;
    if (!loadMachine(target, sources, diagnostics)) return kFailure;

    // The project's Makefile runs in the new folder, so the path of a description must lead to it from there.
    const bool isDescriptionFile = !sources.inputs().empty();
    if (isDescriptionFile) target = fs::proximate(target, fs::absolute(folder)).string();

    // The starter's names, such as main.p8 and Makefile, are just those that a user's own files would have.
    if (!isVacant(folder)) {
        diagnostics.error({}, fmt::format("'{}' exists, and is not an empty folder", folder.string()));
        return kFailure;
    }

    std::vector<Output> outputs;
    for (const EmbeddedFile& file : resources())
        if (file.path.starts_with(kStarter))
            outputs.push_back({folder / file.path.substr(kStarter.size()), filledIn(file.text, {{"TARGET", target}})});
    if (!writeOutputs(outputs, {}, diagnostics)) return kFailure;

    fmt::print(
        "Made {0}. Next:\n"
        "  cd {0}\n"
        "  poly8 test .\n"
        "  poly8 run main.p8\n"
        "  poly8 build main.p8 --target {1} --out build\n",
        folder.string(), target);
    return kSuccess;
}

}  // namespace

int makeProject(const Options& options) {
    Sources sources;
    Diagnostics diagnostics;
    return reporting(diagnostics, sources, options.report, [&] { return writeProject(options, sources, diagnostics); });
}

}  // namespace poly8::driver
