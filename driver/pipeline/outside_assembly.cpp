// The code generators know nothing of these options, so their result is edited: a program is segments of chunks of
// items, and a piece of assembly text is one item.
#include "driver/pipeline/outside_assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "frontend/syntax/definitions.hpp"
#include "support/host/files.hpp"
#include "support/host/paths.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

using assembler::Chunk;
using assembler::Item;
using assembler::Program;
using assembler::Segment;

Item itemFromCommandLine(std::string text, Sources& sources) {
    const Span span{sources.add("<command line>", text), 0, static_cast<uint32_t>(text.size())};
    return {assembler::InlineAssembly{std::move(text)}, span};
}

// Whether some module has `setting("NAME"`, even in code that is never checked.
bool isSetting(std::string_view name, const Sources& sources) {
    const std::string quoted = fmt::format("\"{}\"", name);
    for (size_t id = 0; id < sources.size(); ++id) {
        const std::string_view text = sources.file(FileId(id)).text;
        for (size_t at = text.find(quoted); at != std::string_view::npos; at = text.find(quoted, at + 1)) {
            const std::string_view before = trim(text.substr(0, at));
            if (before.ends_with('(') && trim(before.substr(0, before.size() - 1)).ends_with("setting")) return true;
        }
    }
    return false;
}

// `TITLE=Space Race`  ->  `TITLE="Space Race"`. A setting that assembly has no way to spell gives nothing.
std::string asAssembly(const syntax::Definition& setting) {
    const auto isOfName = [](unsigned char character) { return std::isalnum(character) != 0 || character == '_'; };
    const bool isName = !setting.name.empty() && std::isalpha(static_cast<unsigned char>(setting.name[0])) != 0 &&
                        std::ranges::all_of(setting.name, isOfName);
    if (!isName || setting.value.find_first_of("\r\n") != std::string_view::npos) return "";

    if (setting.boolean()) return fmt::format("{}={}", setting.name, setting.value);
    if (const std::optional<int64_t> number = setting.integer())
        return setting.value.find('x') == std::string_view::npos ? fmt::format("{}={}", setting.name, setting.value)
                                                                 : fmt::format("{}={}", setting.name, *number);

    std::string text;
    for (const char character : setting.text()) text.append(character == '"' ? 2 : 1, character);
    return fmt::format("{}=\"{}\"", setting.name, text);
}

// As `txt` is by the library's block.
bool isTaken(std::string_view name, const Program& program) {
    return std::ranges::any_of(program.symbols, [&](const assembler::Symbol& symbol) {
        return symbol.scope == assembler::SymbolId::Root && symbol.name == name;
    });
}

// `NAME=VALUE` is itself assembly. It goes before all other code, in the outermost scope, where every piece sees it.
void addDefinitions(Program& program, const std::vector<std::string>& definitions, Sources& sources) {
    const auto first = std::ranges::find_if(program.segments, [](const Segment& each) { return !each.chunks.empty(); });
    for (const std::string& given : definitions) {
        const syntax::Definition definition(given);
        std::string line = given;
        if (isSetting(definition.name, sources)) line = isTaken(definition.name, program) ? "" : asAssembly(definition);
        first->chunks.insert(first->chunks.begin(), {.items = {itemFromCommandLine(std::move(line), sources)}});
    }
}

// A %breakpoint is only a label in the generated code. The instruction goes straight after each.
void addBreakInstructions(Program& program, const std::string& instruction, Sources& sources) {
    if (instruction.empty()) return;

    // A word in the first column could be taken for a label.
    const Item stop = itemFromCommandLine("  " + instruction, sources);
    for (Segment& segment : program.segments)
        for (Chunk& chunk : segment.chunks)
            for (auto item = chunk.items.begin(); item != chunk.items.end(); ++item) {
                const auto* label = std::get_if<assembler::Label>(&item->content);
                if (label != nullptr && std::ranges::count(program.breakpoints, label->symbol) != 0)
                    item = chunk.items.insert(item + 1, stop);
            }
}

// The launcher is already in the program, but with no span: its escapes are resolved, so it is not a piece of the
// description's text. Its source is named after the description, so that the files it includes are sought beside that.
void giveLauncherASource(Program& program, const std::string& description, Sources& sources) {
    const std::string& code = program.machine.customLauncherCode;
    if (code.empty()) return;

    const FileId file = sources.add(description + " (custom_launcher_code)", code, /*isLibrary=*/true);
    for (Segment& segment : program.segments)
        for (Chunk& chunk : segment.chunks)
            for (Item& item : chunk.items) {
                const auto* assembly = std::get_if<assembler::InlineAssembly>(&item.content);
                if (assembly != nullptr && !item.span.valid() && assembly->text == code)
                    item.span = {file, 0, static_cast<uint32_t>(code.size())};
            }
}

// `from` is None for assembly that a code generator wrote.
std::optional<std::string> findIncluded(std::string_view name, FileId from, const Sources& sources) {
    return findFile(name, from == FileId::None ? std::string_view() : sources.file(from).name);
}

}  // namespace

void addOutsideAssembly(Program& program, const CompileOptions& options, Sources& sources) {
    giveLauncherASource(program, options.target, sources);
    addDefinitions(program, options.definitions, sources);
    addBreakInstructions(program, options.breakInstruction, sources);
}

// A file that is not found gets no error here, because the assembler reports that at the line that names it.
assembler::FileReader includedFileReader(Sources& sources, Diagnostics& diagnostics) {
    const auto readText = [&sources, &diagnostics](std::string_view name, FileId from) {
        const std::optional<std::string> path = findIncluded(name, from, sources);
        return path ? readSource(*path, {}, sources, diagnostics) : std::nullopt;
    };
    const auto readBytes = [&sources, &diagnostics](std::string_view name, FileId from) {
        const std::optional<std::string> path = findIncluded(name, from, sources);
        return path ? readBinary(*path, {}, sources, diagnostics) : std::nullopt;
    };
    return {.text = readText, .binary = readBytes};
}

}  // namespace poly8::driver
