#include "backends/opt/interrupts/routes.hpp"

#include <algorithm>
#include <utility>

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
            if (!block.removed && block.label != SymbolId::None && module[id][block.code[0]].op == Op::Asm) {
                const auto piece = static_cast<AssemblyId>(module[id][block.code[0]].immediate);
                const AssemblyFlow& control = module[piece].flow;
                entriesAtLabels[block.label] = {.piece = piece, .runsOn = control.hasCode && control.fallsThrough};
            }
    for (const Unit& unit : module.units) findPlaces(unit);
}

// A block's address and its labels lead to whatever follows them, and each entry of a jump table to its sub.
void Routes::findPlaces(const Unit& unit) {
    std::vector<SymbolId> labels;
    bool isKnown = unit.address.has_value();
    int64_t address = unit.address.value_or(0);
    for (const Item& item : unit.items) {
        if (item.kind == Item::Kind::Symbol && module[item.symbol].kind == SymbolKind::Label) {
            labels.push_back(item.symbol);
            continue;
        }
        std::optional<Entry> entry;
        if (item.kind == Item::Kind::Assembly) entry = Entry{.piece = item.assembly};
        if (item.symbol != SymbolId::None && functionAt(module, item.symbol) != FunctionId::None)
            entry = Entry{.symbol = item.symbol};
        if (entry && isKnown) entriesAtAddresses.emplace(address, *entry);
        for (const SymbolId label : std::exchange(labels, {}))
            if (entry) entriesAtLabels.emplace(label, *entry);

        isKnown &= item.kind == Item::Kind::Jump;
        address += module.machine.is6502() ? 3 : 6;
    }
}

// A piece may hand an address on to another, which does the jumping.
void Routes::findIndirectJumps() {
    std::vector<AssemblyId> open;
    std::multimap<FunctionId, AssemblyId> callers;
    for (const auto& [piece, owner] : addresses.pieces()) {
        // The library also jumps by pushing an address for an rti.
        const AssemblyFlow& control = module[piece].flow;
        if (control.jumpsIndirectly || (control.endsInterrupt && !control.isProgramsOwn && module.machine.is6502()))
            open.push_back(piece);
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

void Routes::addNodes(FunctionId function, BlockId block, std::vector<Node>& to, bool followsGoto) const {
    for (const ValueId value : module[function][block].code) {
        const Instruction& instruction = module[function][value];
        if (instruction.op == Op::Goto && !followsGoto) continue;
        if (instruction.op == Op::Asm) to.push_back(nodeOf(static_cast<AssemblyId>(instruction.immediate)));
        for (const Entry& entry : targetsOf(function, instruction)) addNodes(entry, to);
    }
}

Entry Routes::entryAt(SymbolId symbol) const {
    if (const auto found = entriesAtLabels.find(symbol); found != entriesAtLabels.end()) return found->second;
    const FunctionId function = functionAt(module, symbol);
    const bool isExternal = function != FunctionId::None && module[function].kind == FunctionKind::External;
    return (isExternal ? entryAtAddress(module[symbol].value) : std::nullopt).value_or(Entry{.symbol = symbol});
}

std::optional<Entry> Routes::entryAtAddress(int64_t address) const {
    const auto found = entriesAtAddresses.find(address);
    return found == entriesAtAddresses.end() ? std::nullopt : std::optional(found->second);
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
    if (instruction.op == Op::Call) return {entryAt(instruction.symbol)};
    if (instruction.op != Op::CallIndirect && instruction.op != Op::Goto) return {};
    const Function& code = module[function];
    std::vector<Entry> entries;
    if (code.isConstant(instruction.operands[0]))
        if (const auto entry = entryAtAddress(code[instruction.operands[0]].immediate)) entries.push_back(*entry);
    for (const SymbolId symbol : addresses.inValue(function, static_cast<ValueId>(&instruction - code.values.data())))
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
