// Inline assembly and included files. The text goes to the assembler untouched; what it names is reached and exposed.
#include <algorithm>
#include <filesystem>

#include "backends/assets/tiles.hpp"
#include "backends/lower/lowering.hpp"
#include "support/host/files.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;
using Format = sema::Include::Format;

// Beside the module that names it, or else in the current folder.
std::string locate(const std::string& path, Span where, const Sources& sources) {
    const std::filesystem::path beside = std::filesystem::path(sources.file(where.file).name).parent_path() / path;
    std::error_code ignored;
    return std::filesystem::exists(beside, ignored) ? beside.string() : path;
}

std::vector<uint8_t> readData(Lowering& lowering, const sema::Include& include) {
    const std::string path = locate(include.path, include.span, lowering.sources);
    const std::optional<std::string> file = readBinary(path, include.span, lowering.sources, lowering.diagnostics);
    if (!file) return {};
    if (include.format == Format::Tiles)
        return assets::makeTiles(*file, lowering.machine, include.span, lowering.diagnostics);
    if (include.offset > file->size()) {
        lowering.diagnostics.error(include.span, "the offset " + std::to_string(include.offset) + " lies beyond the " +
                                                     std::to_string(file->size()) + " bytes of '" + include.path + "'");
        return {};
    }
    const std::string piece = file->substr(include.offset, static_cast<size_t>(include.length));
    return {piece.begin(), piece.end()};
}

std::string dataText(const std::vector<uint8_t>& bytes, const Machine& machine) {
    constexpr size_t kBytesPerLine = 16;
    std::string text;
    for (size_t at = 0; at < bytes.size(); ++at) {
        text += at % kBytesPerLine != 0 ? "," : machine.is6502() ? "\n    .byte " : "\n    dc.b ";
        text += std::to_string(bytes[at]);
    }
    return text + "\n";
}

bool isData(const sema::Statement& statement) {
    return statement.kind == StatementKind::Include && statement.as<sema::Include>().format != Format::Assembly;
}

ir::AssemblyFlow controlOf(const assembler::Summary& summary, bool isProgramsOwn) {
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

// `symbol` is what the name leads to. For `sub._table` that is the sub, whose own address is not meant.
void noteUse(ir::AssemblyFlow& flow, const assembler::Mention& use, SymbolId symbol, const ir::Module& module) {
    const std::string last = use.name.substr(use.name.rfind('.') + 1);
    const bool isAssemblyLabel = symbol == SymbolId::None || (module[symbol].kind == ir::SymbolKind::Function &&
                                                              module[symbol].assemblyName != last);
    flow.usesScratchBytes |= use.name.starts_with("P8ZP_SCRATCH_");
    if (isAssemblyLabel && use.called) flow.calledLabels.push_back(last);
    if (isAssemblyLabel && use.escapes) flow.takenLabels.push_back(last);
    if (symbol == SymbolId::None) return;

    if (module[symbol].kind == ir::SymbolKind::Alias) symbol = module[symbol].target;
    if (use.called) flow.calls.push_back(symbol);
    if (use.escapes && !isAssemblyLabel) flow.takes.push_back(symbol);
    if (use.read) flow.reads.push_back(symbol);
    if (use.readFirst) flow.readsFirst.push_back(symbol);
    if (use.written) flow.writes.push_back(symbol);
}

}  // namespace

assembler::Summary Lowering::summarize(Span text) {
    const auto include = [&](std::string_view path, FileId from) {
        Diagnostics leftToAssembler;
        return readSource(locate(std::string(path), {from}, sources), {}, sources, leftToAssembler);
    };
    return assembler::summarize(sources.text(text), text, machine.cpu, sources, {.text = include});
}

ir::AssemblyId Lowering::assembly(Span text, sema::Scope& scope, assembler::Summary* result) {
    assembler::Summary summary = summarize(text);
    ir::Assembly piece{.text = std::string(sources.text(text)),
                       .span = text,
                       .scope = scopeOf(&scope),
                       .unknownEffects = summary.unknownEffects || summary.usesPointers,
                       .flow = controlOf(summary, !sources.file(text.file).isLibrary)};
    std::ranges::sort(summary.defines);
    for (const assembler::Mention& use : summary.mentions) {
        const bool isOwnLabel = std::ranges::binary_search(summary.defines, use.name.substr(0, use.name.find('.')));
        const SymbolId symbol = isOwnLabel ? SymbolId::None : mention(use, &scope);
        noteUse(piece.flow, use, symbol, module);
        if (isOwnLabel) continue;

        if (symbol != SymbolId::None) piece.references.push_back(symbol);
        const bool isUnknownMemory = symbol == SymbolId::None && !use.name.starts_with("P8ZP_SCRATCH_");
        if (use.called || isUnknownMemory) piece.unknownEffects = true;
        if (symbol != SymbolId::None && module[symbol].kind == ir::SymbolKind::Alias)
            piece.references.push_back(module[symbol].target);
    }
    if (result != nullptr) *result = std::move(summary);
    return module.add(std::move(piece));
}

ir::AssemblyId Lowering::madeAssembly(std::string text, ir::ScopeId scope) {
    return module.add(ir::Assembly{.text = std::move(text), .scope = scope, .unknownEffects = false});
}

std::optional<ir::AssemblyId> Lowering::assemblyOf(const sema::Statement& statement, sema::Scope& scope,
                                                   assembler::Summary* summary) {
    if (onVm()) {
        if (isData(statement))
            diagnostics.error(statement.span,
                              "on the virtual machine, data must stand in a block or at the end of a sub");
        else if (statement.kind != StatementKind::Align)
            diagnostics.error(statement.span, "the virtual machine has no assembly language");
        return {};
    }
    if (statement.kind == StatementKind::Assembly) return assembly(statement.as<sema::Assembly>().text, scope, summary);
    if (statement.kind == StatementKind::Align) {
        const std::string interval = std::to_string(statement.as<sema::Align>().interval);
        return madeAssembly((machine.is6502() ? "    .align " : "    cnop 0,") + interval + "\n", scopeOf(&scope));
    }
    if (statement.kind != StatementKind::Include) return {};
    const auto& include = statement.as<sema::Include>();
    if (isData(include)) return madeAssembly(dataText(readData(*this, include), machine), scopeOf(&scope));
    const auto file = readSource(locate(include.path, include.span, sources), include.span, sources, diagnostics);
    if (!file) return {};
    return assembly({*file, 0, static_cast<uint32_t>(sources.file(*file).text.size())}, scope, summary);
}

void Lowering::addItems(const sema::Statement& statement, sema::Scope& scope, std::vector<ir::Item>& items) {
    using Kind = ir::Item::Kind;
    if (statement.kind == StatementKind::Declaration) {
        const SymbolId id = label(*statement.as<sema::Declaration>().symbol);
        items.push_back({.kind = Kind::Symbol, .symbol = id, .span = statement.span});
    } else if (statement.kind == StatementKind::Align) {
        items.push_back(
            {.kind = Kind::Align, .alignment = statement.as<sema::Align>().interval, .span = statement.span});
    } else if (statement.kind == StatementKind::JumpTable) {
        for (sema::Symbol* target : statement.as<sema::JumpTable>().targets) {
            const SymbolId id = addressOf(*target, true);
            items.push_back({.kind = Kind::Jump, .symbol = id, .span = statement.span});
        }
    } else if (isData(statement)) {
        items.push_back(
            {.kind = Kind::Bytes, .bytes = readData(*this, statement.as<sema::Include>()), .span = statement.span});
    } else if (const auto piece = assemblyOf(statement, scope)) {
        items.push_back({.kind = Kind::Assembly, .assembly = *piece, .span = statement.span});
    }
}

FunctionId Lowering::pastedAssembly(const std::string& name, const std::string& text, const ir::Signature& signature) {
    const auto [entry, isNew] = shared.try_emplace({ir::ScopeId::Root, name});
    if (!isNew) return module[entry->second].function;
    const FunctionId id = makeFunction(name, signature);
    module[id].kind = ir::FunctionKind::InlineAssembly;
    module[id].assembly = {madeAssembly(text, module[id].scope)};
    module.assembly.back().unknownEffects = true;
    entry->second = module[id].symbol;
    return id;
}

}  // namespace poly8::lower
