// Every file but the one for Make is named after the main module, with a suffix of its own.
#include "driver/commands/build_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/bytecode/generate.hpp"
#include "backends/formats/assembly_text.hpp"
#include "backends/formats/image.hpp"
#include "backends/formats/label_files.hpp"
#include "backends/formats/listing.hpp"
#include "driver/reports/make_rules.hpp"
#include "driver/reports/review_page.hpp"
#include "vm/format/file.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;
using formats::OutputFile;

// So that a bytecode file does not depend on how paths were typed. No two modules of a program have the same name, so
// nothing is lost.
vm::Program withoutFolders(vm::Program program) {
    for (const vm::Location& location : program.locations) {
        std::string& file = program.names[location.file];
        if (!file.starts_with("library:")) file = fs::path(file).filename().string();
    }
    return program;
}

std::vector<OutputFile> bytecodeFiles(const vm::Program& program, const Sources& sources, const Options& options) {
    std::vector<OutputFile> files;
    files.push_back({".p8vm", vm::serialize(withoutFolders(program))});
    files.push_back({".asm", bytecode::assemblyText(program, sources, {.sourceLines = options.sourceLines})});
    if (options.listing) files.push_back({".list", bytecode::assemblyText(program, sources, {.numbered = true})});
    return files;
}

std::vector<OutputFile> machineCodeFiles(const assembler::Assembled& assembled, const Sources& sources,
                                         const std::string& name, const Options& options) {
    std::vector<OutputFile> files;
    const auto add = [&](std::vector<OutputFile> more) { std::ranges::move(more, std::back_inserter(files)); };
    files.push_back(formats::imageFile(assembled));
    add(formats::assemblyFiles(assembled, sources,
                               {.ca65 = options.ca65, .sourceLines = options.sourceLines, .name = name}));
    add(formats::labelFiles(assembled));
    if (options.listing) files.push_back(formats::listingFile(assembled, sources));
    return files;
}

// An extsub may leave the choice of its bank to a sub of the program, which is given a number for the extsub. This
// table tells the programmer which has which.
OutputFile bankedCallsFile(const std::vector<lower::BankedCall>& calls) {
    constexpr size_t kRuleWidth = 50;
    OutputFile file{".bankedcalls", "ID   Address  Name  BankSelector\n" + std::string(kRuleWidth, '-') + "\n"};
    for (size_t id = 0; id < calls.size(); ++id)
        file.content +=
            fmt::format("{:<4} ${:04x}    {}  {}\n", id, calls[id].address, calls[id].name, calls[id].selector);
    return file;
}

}  // namespace

std::vector<Output> buildFiles(const Compilation& compilation, const std::string& source, const Options& options) {
    const fs::path stem = options.outputFolder / fs::path(source).stem();
    const std::string name = stem.filename().string();

    std::vector<OutputFile> files = compilation.bytecode
                                        ? bytecodeFiles(*compilation.bytecode, compilation.sources, options)
                                        : machineCodeFiles(*compilation.assembled, compilation.sources, name, options);
    if (options.html) files.push_back({".html", reviewPage(compilation, name)});
    if (!compilation.lowered.bankedCalls.empty()) files.push_back(bankedCallsFile(compilation.lowered.bankedCalls));

    std::vector<Output> outputs;
    for (OutputFile& file : files) outputs.push_back({stem.string() + file.suffix, std::move(file.content)});
    if (!options.depfile.empty())
        outputs.push_back({options.depfile, makeRules(outputs[0].path.string(), compilation.sources.inputs())});
    return outputs;
}

}  // namespace poly8::driver
