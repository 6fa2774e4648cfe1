// Builds the graph of calls and jumps among functions and pieces of assembly (%asm statements and asmsub bodies).
//
// The work is in resolving a destination to a Target. One place can be named in several ways: by a sub, by a Prog8
// label, by a label inside assembly, or by a number. A sub needs no table. Those for the other three are filled first,
// by findLabelsOfAssembly() and findTargetsIn(), and the edges follow.
//
// Terms. `addresses` tells which subs and labels each value or piece may hold the address of. An address is *lost* if
// it goes where that analysis cannot follow, and SymbolId::None stands for any of those. An asmsub is a sub written in
// assembly. An extsub is a routine at a stated address, usually in the system's ROM.
//
// Two things are called `flow`. The graph's own is an AddressFlow, the points-to analysis for data, which is only
// handed on to `addresses` and to the graph's users. `module[piece].flow` is the assembler's summary of a piece, in
// which `isProgramsOwn` means that the user wrote it, and not the library.
//
// A jump of compiled code to a number has an edge only if the number is the address of a block or of a jump table's
// entry. Any other is taken to lead out of the program. Three kinds of edge from assembly are missing, each marked
// "Known hole" below. What a handler reaches only by such an edge is not protected against it.
#include "backends/opt/interrupts/analysis/code_graph.hpp"

#include <algorithm>

namespace poly8::opt {
namespace {

// An entry of a %jmptable is a `jmp` to an absolute address: one opcode byte and a word, or an opcode word and a long.
constexpr int64_t kJumpBytes6502 = 3;
constexpr int64_t kJumpBytes68000 = 6;

}  // namespace

CodeGraph::CodeGraph(const Module& module, const CallGraph& callGraph)
    : module(module),
      flow(module, callGraph),
      addresses(module, flow),
      firstPiece(static_cast<Node>(module.functions.size())),
      successors(firstPiece + module.assembly.size() + 1) {
    findLabelsOfAssembly();
    for (const Unit& unit : module.units) findTargetsIn(unit);
    findIndirectJumpers();

    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        std::vector<Node>& nodes = successors[nodeOf(id)];
        for (const AssemblyId piece : function.assembly) nodes.push_back(nodeOf(piece));
        for (const BlockId block : function.blockIds())
            for (const ValueId value : function[block].code) appendSuccessors(id, function[value], nodes);
    }
    for (const auto& [piece, owner] : addresses.pieces())
        for (const Target& target : targetsOf(piece)) appendNodes(target, successors[nodeOf(piece)]);

    // One node in between keeps the edges linear in number, where each unknown jump may reach each lost address.
    for (const SymbolId symbol : addresses.lost()) appendNodes(targetAt(symbol), successors[unknownNode()]);

    for (std::vector<Node>& nodes : successors) {
        std::ranges::sort(nodes);
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    }
}

// Enters the two kinds of label that lead into assembly: those that assembly defines, and the Prog8 labels in a sub
// that stand in front of an %asm statement.
void CodeGraph::findLabelsOfAssembly() {
    // `runsToEnd` is said of a label: no jump or return stands between it and the end of its piece. `fallsThrough`,
    // below, is said of a whole piece: its last statement is no jump or return.
    for (const auto& [piece, owner] : addresses.pieces())
        for (const AssemblyFlow::Label& label : module[piece].flow.codeLabels)
            targetsByAssemblyLabel.emplace(label.name, Target{.piece = piece, .fallsIntoCode = label.runsToEnd});

    // A Prog8 label in front of an %asm statement leads into that assembly, and into the rest of the sub only if the
    // assembly falls through. Programs write whole handlers, and tables too, in this way inside another sub. A table
    // has no code, so nothing falls out of its end.
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks) {
            if (block.removed || block.label == SymbolId::None) continue;
            const Instruction& first = module[id][block.code[0]];
            if (first.op != Op::Asm) continue;

            const auto piece = static_cast<AssemblyId>(first.immediate);
            const AssemblyFlow& summary = module[piece].flow;
            targetsByLabel[block.label] = {.piece = piece, .fallsIntoCode = summary.hasCode && summary.fallsThrough};
        }
}

// A unit is a Prog8 block. A label between its items leads to the item that follows, and so does the block's address:
//
//     music $4100 {
//         %jmptable (music.start, music.play)     ; $4100 leads to `start`, and $4103 to `play`
void CodeGraph::findTargetsIn(const Unit& unit) {
    std::vector<SymbolId> labels;  // those since the last item that takes room
    bool isAddressKnown = unit.address.has_value();
    int64_t address = unit.address.value_or(0);

    for (const Item& item : unit.items) {
        if (item.kind == Item::Kind::Symbol && module[item.symbol].kind == SymbolKind::Label) {
            labels.push_back(item.symbol);
            continue;
        }

        // The symbol is that of a sub which stands here, or to which a jump table's entry leads. Data is no target.
        //
        // Known hole: assembly between the items is taken to end in a jump or a return. If it falls through into the
        // sub or the assembly after it, there is no edge for that.
        std::optional<Target> target;
        if (item.kind == Item::Kind::Assembly) target = Target{.piece = item.assembly};
        if (functionAt(module, item.symbol) != FunctionId::None) target = Target{.symbol = item.symbol};
        if (target) {
            if (isAddressKnown) targetsByAddress.emplace(address, *target);
            for (const SymbolId label : labels) targetsByLabel.emplace(label, *target);
        }
        labels.clear();

        // No code has been generated yet, so addresses are followed only across the entries of a jump table.
        isAddressKnown &= item.kind == Item::Kind::Jump;
        address += module.machine.is6502() ? kJumpBytes6502 : kJumpBytes68000;
    }
}

// CodeAddresses does not see what assembly passes to other assembly in registers. So a piece that calls an asmsub which
// jumps indirectly counts as jumping indirectly too: it may have handed over the address.
void CodeGraph::findIndirectJumpers() {
    std::vector<AssemblyId> worklist;
    std::multimap<FunctionId, AssemblyId> callingPieces;  // by callee
    for (const auto& [piece, owner] : addresses.pieces()) {
        const AssemblyFlow& summary = module[piece].flow;

        // The 6502 library also jumps by pushing an address and running `rti`, since the CPU's `jmp (pointer)` fails
        // when the pointer straddles a page.
        const bool mayJumpByRti = summary.endsInterrupt && !summary.isProgramsOwn && module.machine.is6502();
        if (summary.jumpsIndirectly || mayJumpByRti) worklist.push_back(piece);
        for (const SymbolId symbol : summary.calls) callingPieces.emplace(functionAt(module, symbol), piece);
    }

    while (!worklist.empty()) {
        const AssemblyId piece = worklist.back();
        worklist.pop_back();
        if (!indirectJumpers.insert(piece).second) continue;

        // Only an asmsub takes registers straight from the assembly that calls it, so the search ends at any other
        // piece.
        const FunctionId owner = addresses.pieces().at(piece);
        const bool isAsmsubBody = owner != FunctionId::None && module[owner].kind != FunctionKind::Code;
        if (!isAsmsubBody) continue;
        for (auto [at, end] = callingPieces.equal_range(owner); at != end; ++at) worklist.push_back(at->second);
    }
}

std::optional<AssemblyId> CodeGraph::pieceOf(Node node) const {
    if (node < firstPiece || node == unknownNode()) return {};
    return AssemblyId{node - firstPiece};
}

void CodeGraph::appendNodes(const Target& target, std::vector<Node>& nodes) const {
    if (target.isUnknown()) return nodes.push_back(unknownNode());

    if (target.piece) nodes.push_back(nodeOf(*target.piece));
    const FunctionId function = functionEnteredAt(target);
    if (function != FunctionId::None) nodes.push_back(nodeOf(function));
}

void CodeGraph::appendSuccessors(FunctionId function, const Instruction& instruction, std::vector<Node>& nodes) const {
    if (instruction.op == Op::Asm) nodes.push_back(nodeOf(static_cast<AssemblyId>(instruction.immediate)));
    for (const Target& target : targetsOf(function, instruction)) appendNodes(target, nodes);
}

FunctionId CodeGraph::functionEnteredAt(const Target& target) const {
    if (!target.piece) return functionAt(module, target.symbol);
    return target.fallsIntoCode ? addresses.pieces().at(*target.piece) : FunctionId::None;
}

Target CodeGraph::targetAt(SymbolId symbol) const {
    if (const auto found = targetsByLabel.find(symbol); found != targetsByLabel.end()) return found->second;

    // An extsub may name an address in the program itself:  extsub $4103 = play()
    const FunctionId function = functionAt(module, symbol);
    if (function != FunctionId::None && module[function].kind == FunctionKind::External)
        if (const auto own = targetAtAddress(module[symbol].value)) return *own;

    return {.symbol = symbol};
}

std::optional<Target> CodeGraph::targetAtAddress(int64_t address) const {
    const auto found = targetsByAddress.find(address);
    if (found == targetsByAddress.end()) return {};
    return found->second;
}

// AssemblyFlow keeps only the last part of a label's name. A piece's own label hides the others. Failing that, every
// label of that name in the program counts.
//
// Known hole: in a piece with a `loop` of its own, `jmp other.loop` is taken for a jump to that one. If `other` is a
// sub, the summary lists it among the `calls`, which gives an edge all the same. If it is a scope that other assembly
// defines, the edge is lost.
std::vector<Target> CodeGraph::targetsAtLabel(const std::string& label, AssemblyId from) const {
    const std::vector<AssemblyFlow::Label>& own = module[from].flow.codeLabels;
    if (const auto found = std::ranges::find(own, label, &AssemblyFlow::Label::name); found != own.end())
        return {{.piece = from, .fallsIntoCode = found->runsToEnd}};

    std::vector<Target> targets;
    for (auto [at, end] = targetsByAssemblyLabel.equal_range(label); at != end; ++at) targets.push_back(at->second);
    return targets;
}

std::vector<Target> CodeGraph::targetsOf(FunctionId function, const Instruction& instruction) const {
    if (instruction.op == Op::Call) return {targetAt(instruction.symbol)};
    if (instruction.op != Op::CallIndirect && instruction.op != Op::Goto) return {};

    // CodeAddresses follows only symbols, so a number, as in `goto $4100`, is looked up here.
    const Function& code = module[function];
    std::vector<Target> targets;
    if (code.isConstant(instruction.operands[0]))
        if (const auto target = targetAtAddress(code[instruction.operands[0]].immediate)) targets.push_back(*target);

    // `addresses` collects the destinations of a call or a goto under the instruction's own id. They are those of
    // operands[0], and, if that is the address of a variable with machine code in it, also the addresses stored in that
    // variable. An instruction's id is its position in `values`.
    const auto id = static_cast<ValueId>(&instruction - code.values.data());
    for (const SymbolId symbol : addresses.inValue(function, id)) targets.push_back(targetAt(symbol));
    return targets;
}

// Known hole: the summary has only the names that a piece calls, and no numbers. So `jsr $4103` has no edge, even where
// `call($4103)` in compiled code has one.
std::vector<Target> CodeGraph::targetsOf(AssemblyId piece) const {
    const AssemblyFlow& summary = module[piece].flow;
    std::vector<Target> targets;
    for (const SymbolId symbol : summary.calls) targets.push_back(targetAt(symbol));

    // `calls` has the subs and Prog8 labels that it calls or jumps to, and `calledLabels` the labels of assembly. A
    // jump within the piece is no edge.
    for (const std::string& label : summary.calledLabels)
        for (const Target& target : targetsAtLabel(label, piece))
            if (target.piece != piece) targets.push_back(target);

    if (jumpsIndirectly(piece))
        for (const SymbolId symbol : addresses.heldBy(piece)) targets.push_back(targetAt(symbol));
    return targets;
}

std::vector<AssemblyId> CodeGraph::pastedBy(const Instruction& instruction) const {
    if (instruction.op == Op::Asm) return {static_cast<AssemblyId>(instruction.immediate)};
    if (instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::InlineAssembly)
        return module.callee(instruction).assembly;
    return {};
}

std::vector<AssemblyId> CodeGraph::exitsPastedBy(const Instruction& instruction) const {
    std::vector<AssemblyId> pieces = pastedBy(instruction);
    std::erase_if(pieces, [&](AssemblyId piece) { return !module[piece].flow.leaves(); });
    return pieces;
}

}  // namespace poly8::opt
