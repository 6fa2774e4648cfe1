// Prog8's `-libsearch` and `-libdump`. The library is built into the binary, so these stand in for grep and cp.
#include <fmt/core.h>
#include <regex.h>

#include "driver/commands/commands.hpp"
#include "stdlib/embedded.hpp"
#include "support/host/output_files.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

// Prints each matching line as grep would. Gives their number, or null if the pattern is no regular expression.
std::optional<size_t> printMatches(const std::string& pattern) {
    regex_t expression;
    if (regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0) return std::nullopt;

    // The files become Sources only so that they are cut into lines.
    size_t matches = 0;
    Sources sources;
    for (const EmbeddedFile& file : embeddedFiles()) {
        if (file.path.ends_with(".bin")) continue;
        const FileId id = sources.add(std::string(file.path), std::string(file.text));
        for (uint32_t number = 1; number <= sources.file(id).lineStarts.size(); ++number) {
            const std::string line(trim(sources.line(id, number)));
            if (regexec(&expression, line.c_str(), 0, nullptr, 0) != 0) continue;
            std::fputs(fmt::format("{}:{}: {}\n", file.path, number, line).c_str(), stdout);
            ++matches;
        }
    }

    regfree(&expression);
    return matches;
}

}  // namespace

int searchLibrary(const Options& options) {
    auto matches = printMatches(options.argument);
    if (!matches) {
        fmt::print(stderr, "poly8: error: '{}' is not a regular expression\n", options.argument);
        return kWrongCommandLine;
    }

    // The user may have abbreviated a name, so the second try allows other characters of one between those given:
    // `prub` -> `p[a-z0-9_]*r[a-z0-9_]*u[a-z0-9_]*b`, which finds `print_ub`.
    if (*matches == 0) {
        std::string loose;
        for (const char character : options.argument)
            loose += fmt::format("{}{}", loose.empty() ? "" : "[a-z0-9_]*", character);
        matches = printMatches(loose);
    }
    if (matches.value_or(0) == 0) fmt::print("Nothing in the library matches '{}'.\n", options.argument);
    return kSuccess;
}

int dumpLibrary(const Options& options) {
    Diagnostics diagnostics;
    return reporting(diagnostics, {}, options.report, [&] {
        // A folder of its own, so that none of the user's modules is replaced by one of the same name.
        const std::filesystem::path folder = std::filesystem::path(options.argument) / "poly8-library";
        std::vector<Output> outputs;
        for (const EmbeddedFile& file : embeddedFiles())
            outputs.push_back({folder / file.path, std::string(file.text)});
        if (writeOutputs(outputs, {}, diagnostics)) fmt::print("{} files in {}\n", outputs.size(), folder.string());
        return kSuccess;
    });
}

}  // namespace poly8::driver
