// Lowers inline assembly and included files.
//
// The text of `%asm` and `%asminclude` goes to the assembler untouched. What the optimizer must know about it is worked
// out here, from the assembler's summary of the text, and stored in an ir::Assembly: which symbols it names, which of
// them it reads, writes or calls, and how control can leave it. Each Prog8 name in it is reached, and kept in memory
// (assembly_references.cpp).
//
// `%asmbinary`, `%tiles` and `%align` are items of their own among a block's contents. In the middle of a sub they must
// keep their place between its instructions, so there they become assembly text.
//
// Terms: to *reach* a name is to have what it stands for lowered and output. A name *escapes* if it is used as an
// address, as in `#<name` or `.word name`. A piece has *unknown effects* if it may read, write or call more than the
// symbols that it names; the optimizer then assumes the worst of it.
#include <algorithm>
#include <filesystem>

#include "backends/assets/tiles.hpp"
#include "backends/lower/lowering.hpp"
#include "backends/lower/statement_queries.hpp"
#include "stdlib/names.hpp"
#include "support/host/files.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;

// An included file lies beside the module that names it, or else in the current folder.
std::string locate(const std::string& path, FileId includer, const Sources& sources) {
    const std::filesystem::path beside = std::filesystem::path(sources.file(includer).name).parent_path() / path;
    std::error_code ignored;
    return std::filesystem::exists(beside, ignored) ? beside.string() : path;
}

// The bytes of `%asmbinary` or `%tiles`. Empty after an error.
std::vector<uint8_t> readData(Lowering& lowering, const sema::Include& include) {
    const std::string path = locate(include.path, include.span.file, lowering.sources);
    const std::optional<std::string> file = readBinary(path, include.span, lowering.sources, lowering.diagnostics);
    if (!file) return {};
    if (include.format == sema::Include::Format::Tiles)
        return assets::makeTiles(*file, lowering.machine, include.span, lowering.diagnostics);

    if (include.offset > file->size()) {
        lowering.diagnostics.error(include.span, "the offset " + std::to_string(include.offset) + " lies beyond the " +
                                                     std::to_string(file->size()) + " bytes of '" + include.path + "'");
        return {};
    }

    // A length of -1 becomes npos, and so takes the rest.
    const std::string piece = file->substr(include.offset, static_cast<size_t>(include.length));
    return {piece.begin(), piece.end()};
}

std::string dataDirectives(const std::vector<uint8_t>& bytes, const Machine& machine) {
    constexpr size_t kBytesPerLine = 16;  // for whoever reads the assembly text
    const char* newLine = machine.is6502() ? "\n    .byte " : "\n    dc.b ";

    std::string text;
    for (size_t at = 0; at < bytes.size(); ++at) {
        text += at % kBytesPerLine == 0 ? newLine : ",";
        text += std::to_string(bytes[at]);
    }
    return text + "\n";
}

std::string alignDirective(uint32_t interval, const Machine& machine) {
    return (machine.is6502() ? "    .align " : "    cnop 0,") + std::to_string(interval) + "\n";
}

// The part of an AssemblyFlow that needs no symbols. The IR cannot hold the summary itself, since it does not depend on
// the assembler.
ir::AssemblyFlow controlFlowOf(const assembler::Summary& summary, bool isProgramsOwn) {
    ir::AssemblyFlow flow{.takenLabels = summary.takenLocals,
                          .isProgramsOwn = isProgramsOwn,
                          .fallsThrough = summary.fallsThrough,
                          .hasCode = summary.hasCode,
                          .returns = summary.returns,
                          .jumpsOut = summary.jumpsOut,
                          .jumpsIndirectly = summary.jumpsIndirectly,
                          .endsInterrupt = summary.endsInterrupt,
                          .masksInterrupts = summary.masksInterrupts,
                          .unmasksInterrupts = summary.unmasksInterrupts,
                          .setsDecimalMode = summary.setsDecimalMode};
    for (const assembler::CodeLabel& label : summary.codeLabels)
        flow.codeLabels.push_back({label.name, label.runsToEnd});
    return flow;
}

// P8ZP_SCRATCH_B1 and its kin, which the layout defines. They hold nothing of the program's.
bool isScratchName(std::string_view name) {
    constexpr std::string_view kPrefix = library::kScratchPrefix;
    return name.starts_with(kPrefix) && name.substr(kPrefix.size()).starts_with('_');
}

// Adds one name to the flow. `symbol` is the Prog8 symbol that the name leads to, or None.
void recordUse(ir::AssemblyFlow& flow, const assembler::Mention& use, SymbolId symbol, const ir::Module& module) {
    // `p8s_draw._table` leads to the sub `draw`, but means a label inside its assembly and not the sub's own address.
    const std::string lastPart = use.name.substr(use.name.rfind('.') + 1);
    const bool isInsideSub = symbol != SymbolId::None && module[symbol].kind == ir::SymbolKind::Function &&
                             module[symbol].assemblyName != lastPart;
    const bool isAssemblyLabel = symbol == SymbolId::None || isInsideSub;

    flow.usesScratchBytes |= isScratchName(use.name);
    if (isAssemblyLabel && use.called) flow.calledLabels.push_back(lastPart);
    if (isAssemblyLabel && use.escapes) flow.takenLabels.push_back(lastPart);
    if (symbol == SymbolId::None) return;

    // An alias such as `p8v_table_msb` has no storage of its own.
    symbol = module.resolveAlias(symbol);
    if (use.called) flow.calls.push_back(symbol);

    // A call of a label inside a sub runs that sub's code. But that label's address is not the sub's, and is listed
    // among the labels above.
    if (use.escapes && !isAssemblyLabel) flow.takes.push_back(symbol);
    if (use.read) flow.reads.push_back(symbol);
    if (use.readFirst) flow.readsFirst.push_back(symbol);
    if (use.written) flow.writes.push_back(symbol);
}

}  // namespace

assembler::Summary Lowering::summarize(Span text) {
    // The assembler reports a missing `.include` later, with its line, so the error is dropped here.
    const auto readInclude = [&](std::string_view path, FileId includer) {
        Diagnostics dropped;
        return readSource(locate(std::string(path), includer, sources), {}, sources, dropped);
    };
    return assembler::summarize(sources.text(text), text, machine.cpu, sources, {.text = readInclude});
}

ir::AssemblyId Lowering::sourceAssembly(Span text, sema::Scope& scope, assembler::Summary* result) {
    assembler::Summary summary = summarize(text);
    const bool isProgramsOwn = !isInLibrary(text);
    ir::Assembly piece{.text = std::string(sources.text(text)),
                       .span = text,
                       .scope = scopeOf(&scope),
                       .unknownEffects = summary.unknownEffects || summary.usesPointers,
                       .flow = controlFlowOf(summary, isProgramsOwn)};

    std::ranges::sort(summary.defines);
    for (const assembler::Mention& use : summary.mentions) {
        // The piece's own labels hide Prog8's names. `defines` lists them, and has been sorted for this search.
        const std::string firstPart = use.name.substr(0, use.name.find('.'));
        const bool isOwnLabel = std::ranges::binary_search(summary.defines, firstPart);
        const SymbolId symbol = isOwnLabel ? SymbolId::None : resolveAssemblyName(use, &scope);
        recordUse(piece.flow, use, symbol, module);
        if (isOwnLabel) continue;

        // A callee may touch anything, and a name that other assembly defines may stand for any address.
        const bool isUnknownMemory = symbol == SymbolId::None && !isScratchName(use.name);
        if (use.called || isUnknownMemory) piece.unknownEffects = true;
        if (symbol == SymbolId::None) continue;

        piece.references.push_back(symbol);

        // The references keep symbols alive, and an alias is of no use without the symbol that it points into.
        if (module[symbol].kind == ir::SymbolKind::Alias) piece.references.push_back(module[symbol].target);
    }

    if (result != nullptr) *result = std::move(summary);
    return module.add(std::move(piece));
}

// For data, alignments and the like, which name nothing and touch no memory.
ir::AssemblyId Lowering::syntheticAssembly(std::string text, ir::ScopeId scope) {
    return module.add(ir::Assembly{.text = std::move(text), .scope = scope, .unknownEffects = false});
}

std::optional<ir::AssemblyId> Lowering::assemblyOf(const sema::Statement& statement, sema::Scope& scope,
                                                   assembler::Summary* summary) {
    // The VM's code does not lie in its memory, so no data can stand inside it, and aligning it means nothing.
    if (onVm()) {
        if (isIncludedData(statement))
            diagnostics.error(statement.span,
                              "on the virtual machine, data must stand in a block or at the end of a sub");
        else if (statement.kind != StatementKind::Align)
            diagnostics.error(statement.span, "the virtual machine has no assembly language");
        return {};
    }

    if (statement.kind == StatementKind::Assembly)
        return sourceAssembly(statement.as<sema::Assembly>().text, scope, summary);
    if (statement.kind == StatementKind::Align)
        return syntheticAssembly(alignDirective(statement.as<sema::Align>().interval, machine), scopeOf(&scope));

    // What is left, a label for instance, has no assembly.
    if (statement.kind != StatementKind::Include) return {};

    const auto& include = statement.as<sema::Include>();
    if (isIncludedData(include)) {
        std::string text = dataDirectives(readData(*this, include), machine);
        return syntheticAssembly(std::move(text), scopeOf(&scope));
    }

    // An included text becomes a source file, so that errors in it have positions.
    const std::string path = locate(include.path, include.span.file, sources);
    const std::optional<FileId> file = readSource(path, include.span, sources, diagnostics);
    if (!file) return {};
    const Span wholeFile{*file, 0, static_cast<uint32_t>(sources.file(*file).text.size())};
    return sourceAssembly(wholeFile, scope, summary);
}

void Lowering::addItems(const sema::Statement& statement, sema::Scope& scope, std::vector<ir::Item>& items) {
    using Kind = ir::Item::Kind;
    const Span span = statement.span;

    if (statement.kind == StatementKind::Declaration) {
        const SymbolId id = label(*declaredBy(statement));
        items.push_back({.kind = Kind::Symbol, .symbol = id, .span = span});
    } else if (statement.kind == StatementKind::Align) {
        items.push_back({.kind = Kind::Align, .alignment = statement.as<sema::Align>().interval, .span = span});
    } else if (statement.kind == StatementKind::JumpTable) {
        // A jump table is how another program calls this one, so its targets do not count as interrupt handlers.
        for (sema::Symbol* target : statement.as<sema::JumpTable>().targets) {
            const SymbolId id = addressOf(*target, AddressUse::OnlyCalled);
            items.push_back({.kind = Kind::Jump, .symbol = id, .span = span});
        }
    } else if (isIncludedData(statement)) {
        items.push_back({.kind = Kind::Bytes, .bytes = readData(*this, statement.as<sema::Include>()), .span = span});
    } else if (const auto piece = assemblyOf(statement, scope)) {
        items.push_back({.kind = Kind::Assembly, .assembly = *piece, .span = span});
    }
}

// The assembly gets unknown effects, so that the optimizer neither drops its calls nor moves memory accesses past them.
FunctionId Lowering::syntheticAsmsub(const std::string& name, const std::string& text, const ir::Signature& signature) {
    const auto [entry, isNew] = syntheticAsmsubs.try_emplace(name);
    if (!isNew) return entry->second;

    const FunctionId id = syntheticFunction(name, signature);
    module[id].kind = ir::FunctionKind::InlineAssembly;
    module[id].assembly = {syntheticAssembly(text, module[id].scope)};
    module.assembly.back().unknownEffects = true;
    entry->second = id;
    return id;
}

}  // namespace poly8::lower
