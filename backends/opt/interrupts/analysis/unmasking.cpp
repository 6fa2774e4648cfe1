// Walks from a handler's entries along the calls and jumps of the CodeGraph, until it meets assembly that unmasks
// interrupts. It follows Targets and not nodes, since a Target says where in a function control arrives.
//
// A piece (one %asm statement, or the body of an asmsub) always counts whole, and so does a sub that is entered at its
// start.
#include "backends/opt/interrupts/analysis/unmasking.hpp"

#include <set>
#include <utility>
#include <vector>

#include "stdlib/names.hpp"

namespace poly8::opt {
namespace {

// A failed check gives interrupts back to the system to show its message, but then ends the program, so the run that
// called it never goes on. Only the start of the name is compared, because a handler may call a copy.
bool reportsFailedCheck(const Module& module, FunctionId id) {
    return module[id].is(FromLibrary) && module[module[id].symbol].name.starts_with(library::kCheckFail);
}

}  // namespace

// The state of the search for one handler.
class UnmaskingSearch::Walk {
public:
    explicit Walk(const UnmaskingSearch& search) : search(search), graph(search.graph), module(graph.module) {}

    bool findsUnmasking(const HandlerEntry& handler) {
        if (handler.isAtStart) enterAtStart(handler.function, Role::Handler);
        for (const SymbolId label : handler.labels) enterAtSymbol(handler.function, label, Role::Handler);
        for (const AssemblyId piece : handler.pieces) enterAtPiece(handler.function, piece, Role::Handler);

        while (!pendingPieces.empty() || !pendingCode.empty()) {
            if (pendingPieces.empty()) {
                visit(takeLast(pendingCode));
                continue;
            }

            const AssemblyId piece = takeLast(pendingPieces);
            if (module[piece].flow.unmasksInterrupts) return true;
            visit(piece);
        }
        return false;
    }

private:
    // A Goto in the handler itself ends its run, and what it jumps to is a handler in its own right. After a Goto in
    // code that it has called, the handler is still active.
    enum class Role : uint8_t { Handler, Callee };

    struct Code {
        Place start;
        Role role;

        auto operator<=>(const Code&) const = default;
    };

    template <typename Item>
    static Item takeLast(std::vector<Item>& items) {
        const Item last = items.back();
        items.pop_back();
        return last;
    }

    void reach(const Code& code) {
        if (reachedCode.insert(code).second) pendingCode.push_back(code);
    }

    void reach(AssemblyId piece) {
        if (reachedPieces.insert(piece).second) pendingPieces.push_back(piece);
    }

    // ---- The ways into a function

    void enterAtStart(FunctionId id, Role role) {
        if (!wholeFunctions.emplace(id, role).second) return;
        for (const AssemblyId piece : module[id].assembly) reach(piece);
        for (const BlockId block : module[id].blockIds()) reach(Code{{id, block}, role});
    }

    // The symbol is the function's own, or one of its labels.
    void enterAtSymbol(FunctionId id, SymbolId symbol, Role role) {
        const auto label = search.placesOfLabels.find(symbol);
        if (label == search.placesOfLabels.end()) return enterAtStart(id, role);
        reach(Code{label->second, role});
    }

    // The body of an asmsub has no place in compiled code.
    void enterAtPiece(FunctionId id, AssemblyId piece, Role role) {
        auto [at, end] = search.placesOfPieces.equal_range(piece);
        if (at == end) return enterAtStart(id, role);
        for (; at != end; ++at) reach(Code{at->second, role});
    }

    // ---- The ways on

    void visit(const Code& code) {
        const auto [id, block, start] = code.start;
        const Function& function = module[id];
        for (size_t at = start; at < function[block].code.size(); ++at) {
            const Instruction& instruction = function[function[block].code[at]];
            if (instruction.op == Op::Asm) reach(static_cast<AssemblyId>(instruction.immediate));
            if (instruction.op == Op::Goto && code.role == Role::Handler) continue;
            for (const Target& target : graph.targetsOf(id, instruction)) follow(CodeGraph::nodeOf(id), target);
        }

        for (const BlockId next : function[block].successors) reach(Code{{id, next}, code.role});
    }

    void visit(AssemblyId piece) {
        const std::map<AssemblyId, FunctionId>& owners = graph.addresses.pieces();
        for (Target target : graph.targetsOf(piece)) {
            // `fallsIntoCode` misses a way to the end of a piece that branches over a return. Between the pieces of
            // one sub the graph makes up for that by counting the whole sub, so any such way has to count here.
            if (target.piece && owners.at(*target.piece) == owners.at(piece))
                target.fallsIntoCode |= module[*target.piece].flow.fallsThrough;
            follow(graph.nodeOf(piece), target);
        }
    }

    void follow(CodeGraph::Node from, const Target& target) {
        if (target.isUnknown()) return followUnknownJump();
        if (target.piece && !search.isFalseEdge(from, graph.nodeOf(*target.piece))) reach(*target.piece);

        const FunctionId id = graph.functionEnteredAt(target);
        if (id == FunctionId::None || search.isFalseEdge(from, CodeGraph::nodeOf(id))) return;
        if (reportsFailedCheck(module, id)) return;

        if (target.piece)
            enterAtPiece(id, *target.piece, Role::Callee);
        else
            enterAtSymbol(id, target.symbol, Role::Callee);
    }

    // It may lead to any address that CodeAddresses has lost track of.
    void followUnknownJump() {
        if (std::exchange(hasFollowedUnknownJump, true)) return;
        for (const SymbolId symbol : graph.addresses.lost()) follow(graph.unknownNode(), graph.targetAt(symbol));
    }

    const UnmaskingSearch& search;
    const CodeGraph& graph;
    const Module& module;

    std::set<Code> reachedCode;
    std::set<AssemblyId> reachedPieces;
    std::set<std::pair<FunctionId, Role>> wholeFunctions;
    bool hasFollowedUnknownJump = false;

    std::vector<Code> pendingCode;
    std::vector<AssemblyId> pendingPieces;
};

UnmaskingSearch::UnmaskingSearch(const CodeGraph& graph, EdgeTest isFalseEdge)
    : graph(graph), isFalseEdge(std::move(isFalseEdge)) {
    for (const FunctionId id : graph.module.functionIds()) {
        const Function& function = graph.module[id];
        for (const BlockId block : function.blockIds()) {
            if (function[block].label != SymbolId::None)
                placesOfLabels.emplace(function[block].label, Place{id, block});

            for (size_t at = 0; at < function[block].code.size(); ++at) {
                const Instruction& instruction = function[function[block].code[at]];
                if (instruction.op == Op::Asm)
                    placesOfPieces.emplace(static_cast<AssemblyId>(instruction.immediate), Place{id, block, at});
            }
        }
    }
}

bool UnmaskingSearch::mayUnmask(const HandlerEntry& handler) const { return Walk(*this).findsUnmasking(handler); }

}  // namespace poly8::opt
