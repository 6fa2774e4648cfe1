// A function may return if a path leads from its start to a return, or to a jump out of it, without passing a call of a
// function that never returns. That holds only while every call comes back to its own caller, so a program that can
// take return addresses off the stack, with `pop` or with assembly of its own, is taken to return.
#include "backends/link/program_end.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace poly8::link {
namespace {

using ir::Op;

template <typename Predicate>
bool hasInstruction(const ir::Module& module, const Predicate& isSought) {
    return std::ranges::any_of(module.functionIds(), [&](ir::FunctionId id) {
        return anyInstruction(module[id], [&](const ir::Instruction& each) { return isSought(module[id], each); });
    });
}

bool mayDropReturnAddresses(const ir::Module& module) {
    const auto isOwnCode = [](const ir::Assembly& piece) { return piece.flow.isProgramsOwn && piece.flow.hasCode; };
    return std::ranges::any_of(module.assembly, isOwnCode) ||
           hasInstruction(module, [](const ir::Function& function, const ir::Instruction& instruction) {
               return instruction.op == Op::Pop && !function.is(ir::FromLibrary);
           });
}

class ReturnFinder {
public:
    explicit ReturnFinder(const ir::Module& source) : module(source) {}

    // A recursive call finds its callee's entry still at true, which is the safe answer.
    bool mayReturn(ir::FunctionId id) {
        if (module[id].kind != ir::FunctionKind::Code || depth == kDeepestCall) return true;
        const auto [answer, isNew] = answers.emplace(id, true);
        if (!isNew) return answer->second;

        ++depth;
        answer->second = reachesExit(module[id]);
        --depth;
        return answer->second;
    }

private:
    // A main loop lies near the top, and the search must not exhaust the compiler's own stack.
    static constexpr int kDeepestCall = 8;

    enum class Outcome : uint8_t { GoesOn, Leaves, Stays };

    bool reachesExit(const ir::Function& function) {
        std::vector<ir::BlockId> pending{function.blockIds().front()};
        std::set<ir::BlockId> seen(pending.begin(), pending.end());
        while (!pending.empty()) {
            const ir::Block& block = function[pending.back()];
            pending.pop_back();

            const Outcome outcome = outcomeOf(function, block);
            if (outcome == Outcome::Leaves) return true;
            if (outcome == Outcome::Stays) continue;
            for (const ir::BlockId next : block.successors)
                if (seen.insert(next).second) pending.push_back(next);
        }
        return false;
    }

    Outcome outcomeOf(const ir::Function& function, const ir::Block& block) {
        for (const ir::ValueId value : block.code) {
            const ir::Instruction& instruction = function[value];
            if (instruction.op == Op::Return || instruction.op == Op::Goto) return Outcome::Leaves;
            if (instruction.op == Op::Asm && module[static_cast<ir::AssemblyId>(instruction.immediate)].flow.leaves())
                return Outcome::Leaves;

            const ir::FunctionId callee =
                instruction.op == Op::Call ? module[instruction.symbol].function : ir::FunctionId::None;
            if (callee != ir::FunctionId::None && !mayReturn(callee)) return Outcome::Stays;
        }
        return Outcome::GoesOn;
    }

    const ir::Module& module;
    std::map<ir::FunctionId, bool> answers;
    int depth = 0;
};

}  // namespace

bool mayReturnToStartup(const ir::Module& module) {
    return mayDropReturnAddresses(module) || ReturnFinder(module).mayReturn(module.entry);
}

bool isUsedByProgram(const ir::Module& module, ir::SymbolId sub) {
    const auto namesIt = [&](const ir::Assembly& piece) { return std::ranges::count(piece.references, sub) != 0; };
    return module[module[sub].function].is(ir::Escapes) || std::ranges::any_of(module.assembly, namesIt) ||
           hasInstruction(module, [&](const ir::Function& function, const ir::Instruction& instruction) {
               const auto isItsAddress = [&](ir::ValueId operand) { return function[operand].symbol == sub; };
               return instruction.symbol == sub || std::ranges::any_of(instruction.operands, isItsAddress);
           });
}

}  // namespace poly8::link
