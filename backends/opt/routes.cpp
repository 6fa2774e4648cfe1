#include "backends/opt/routes.hpp"

#include <algorithm>

namespace poly8::opt {

Routes::Routes(const Module& module, const CallGraph& graph)
    : module(module),
      flow(module, graph),
      addresses(module, flow),
      firstPiece(static_cast<Node>(module.functions.size())),
      successors(firstPiece + module.assembly.size() + 1) {
    findLabels();
    findIndirectJumps();
    for (const FunctionId id : module.functionIds()) {
        for (const AssemblyId piece : module[id].assembly) successors[nodeOf(id)].push_back(nodeOf(piece));
        for (const BlockId block : module[id].blockIds()) addNodes(id, block, successors[nodeOf(id)]);
    }
    for (const auto& [piece, owner] : addresses.pieces())
        for (const Entry& entry : targetsOf(piece)) addNodes(entry, successors[nodeOf(piece)]);
    for (const SymbolId symbol : addresses.lost()) addNodes(entryAt(symbol), successors.back());

    for (std::vector<Node>& nodes : successors) {
        std::ranges::sort(nodes);
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    }
}

void Routes::findLabels() {
    for (const auto& [piece, owner] : addresses.pieces()) {
        const AssemblyFlow& control = module[piece].flow;
        for (const AssemblyFlow::Label& label : control.codeLabels)
            assemblyLabels.emplace(label.name, Entry{.piece = piece, .runsOn = label.runsToEnd});
    }

    // A label of the program's in front of assembly is a way into that assembly.
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks)
            if (!block.removed && block.label != SymbolId::None && module[id][block.code[0]].op == Op::Asm)
                piecesAtLabels.emplace(block.label, static_cast<AssemblyId>(module[id][block.code[0]].immediate));
    for (const Unit& unit : module.units)
        for (size_t at = 1; at < unit.items.size(); ++at) {
            const Item& before = unit.items[at - 1];
            if (unit.items[at].kind == Item::Kind::Assembly && before.kind == Item::Kind::Symbol &&
                module[before.symbol].kind == SymbolKind::Label)
                piecesAtLabels.emplace(before.symbol, unit.items[at].assembly);
        }
}

// A piece may hand an address on to another, which does the jumping.
void Routes::findIndirectJumps() {
    std::vector<AssemblyId> open;
    std::multimap<FunctionId, AssemblyId> callers;
    for (const auto& [piece, owner] : addresses.pieces()) {
        // The library also jumps by pushing an address for an rti.
        const AssemblyFlow& control = module[piece].flow;
        if (control.jumpsIndirectly || (control.endsInterrupt && !control.isProgramsOwn)) open.push_back(piece);
        for (const SymbolId symbol : control.calls) callers.emplace(functionAt(module, symbol), piece);
    }
    while (!open.empty()) {
        const AssemblyId piece = open.back();
        open.pop_back();
        const FunctionId owner = addresses.pieces().at(piece);
        if (!indirect.insert(piece).second || owner == FunctionId::None || module[owner].kind == FunctionKind::Code)
            continue;
        for (auto [at, end] = callers.equal_range(owner); at != end; ++at) open.push_back(at->second);
    }
}

std::optional<AssemblyId> Routes::pieceOf(Node node) const {
    if (node < firstPiece || node == unknownNode()) return {};
    return AssemblyId{node - firstPiece};
}

void Routes::addNodes(const Entry& entry, std::vector<Node>& to) const {
    if (entry.isUnknown()) return to.push_back(unknownNode());
    if (entry.piece) to.push_back(nodeOf(*entry.piece));
    const FunctionId function = !entry.piece   ? functionAt(module, entry.symbol)
                                : entry.runsOn ? addresses.pieces().at(*entry.piece)
                                               : FunctionId::None;
    if (function != FunctionId::None) to.push_back(nodeOf(function));
}

void Routes::addNodes(FunctionId function, BlockId block, std::vector<Node>& to) const {
    for (const ValueId value : module[function][block].code) {
        const Instruction& instruction = module[function][value];
        if (instruction.op == Op::Asm) to.push_back(nodeOf(static_cast<AssemblyId>(instruction.immediate)));
        for (const Entry& entry : targetsOf(function, instruction)) addNodes(entry, to);
    }
}

Entry Routes::entryAt(SymbolId symbol) const {
    const auto found = piecesAtLabels.find(symbol);
    if (found == piecesAtLabels.end()) return {.symbol = symbol};
    const AssemblyFlow& control = module[found->second].flow;
    return {.piece = found->second, .runsOn = control.hasCode && control.fallsThrough};
}

// Labels go by their last names alone, so unless `from` has the label itself, all of that name count.
std::vector<Entry> Routes::entriesAt(const std::string& label, AssemblyId from) const {
    const std::vector<AssemblyFlow::Label>& own = module[from].flow.codeLabels;
    if (const auto found = std::ranges::find(own, label, &AssemblyFlow::Label::name); found != own.end())
        return {{.piece = from, .runsOn = found->runsToEnd}};
    std::vector<Entry> entries;
    for (auto [at, end] = assemblyLabels.equal_range(label); at != end; ++at) entries.push_back(at->second);
    return entries;
}

std::vector<Entry> Routes::targetsOf(FunctionId function, const Instruction& instruction) const {
    if (instruction.op == Op::Call) return {{.symbol = instruction.symbol}};
    std::vector<Entry> entries;
    if (instruction.op == Op::CallIndirect || instruction.op == Op::Goto)
        for (const SymbolId symbol : addresses.inValue(function, instruction.operands[0]))
            entries.push_back(entryAt(symbol));
    return entries;
}

std::vector<Entry> Routes::targetsOf(AssemblyId piece) const {
    const AssemblyFlow& control = module[piece].flow;
    std::vector<Entry> entries;
    for (const SymbolId symbol : control.calls) entries.push_back(entryAt(symbol));
    for (const std::string& label : control.calledLabels)
        for (const Entry& entry : entriesAt(label, piece))
            if (entry.piece != piece) entries.push_back(entry);

    if (jumpsIndirectly(piece))
        for (const SymbolId symbol : addresses.heldBy(piece)) entries.push_back(entryAt(symbol));
    return entries;
}

std::vector<AssemblyId> Routes::pastedBy(const Instruction& instruction) const {
    if (instruction.op == Op::Asm) return {static_cast<AssemblyId>(instruction.immediate)};
    if (instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::InlineAssembly)
        return module.callee(instruction).assembly;
    return {};
}

}  // namespace poly8::opt
