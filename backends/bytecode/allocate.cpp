// Register allocation for the VM. Every function has registers of its own, as many as it likes, so there is nothing to
// colour or spill. Two jobs are left:
//
// - Removing the moves that phis have become, by aggressive coalescing (Chaitin, "Register Allocation and Spilling via
//   Graph Coloring", 1982): the two registers of a move become one, unless they interfere.
// - Keeping recursion right. The registers are static, so those that are live across a call which may enter the
//   function again are saved before it, and restored after it.
//
// A register field holds one of the function's own registers (`isLocal`), a shared register for arguments and results,
// or a constant. Only the first kind is merged or saved: a shared register holds nothing across a call. An instruction
// that writes a register has it in its first field.
#include <algorithm>
#include <numeric>
#include <set>

#include "backends/bytecode/code.hpp"
#include "support/graph/liveness.hpp"

namespace poly8::bytecode {
namespace {

using vm::Opcode;
using Lists = std::vector<std::vector<uint32_t>>;
using LiveSet = std::set<uint32_t>;

// For each block, which of the tracked registers are live at its end.
Lists findLiveOut(const Code& code, const std::vector<bool>& isTracked) {
    Lists predecessors(code.blocks.size());
    Lists writtenIn(code.registers);    // by register: the blocks that write it, in rising order
    Lists readFirstIn(code.registers);  // by register: the blocks that read it before they write it
    for (uint32_t block = 0; block < code.blocks.size(); ++block) {
        const auto noteUnlessWritten = [&](uint32_t field, Lists& lists) {
            if (!isLocal(field) || !isTracked[field]) return;
            const bool isWrittenAlready = !writtenIn[field].empty() && writtenIn[field].back() == block;
            if (!isWrittenAlready) lists[field].push_back(block);
        };

        // An instruction reads its operands before it writes its result.
        for (const vm::Instruction& instruction : code.blocks[block]) {
            if (goesToBlock(instruction)) predecessors[instruction.fields[kTarget]].push_back(block);
            forEachRegister(instruction, [&](uint32_t field, bool isWritten) {
                if (!isWritten) noteUnlessWritten(field, readFirstIn);
            });
            if (writesRegister(instruction)) noteUnlessWritten(instruction.fields[0], writtenIn);
        }
    }

    // Each register is traced back from its uses, so the work is in proportion to the live ranges.
    Lists liveIn(code.blocks.size());
    Lists liveOut(code.blocks.size());
    const auto predecessorsOf = [&](uint32_t block) -> const std::vector<uint32_t>& { return predecessors[block]; };
    for (uint32_t each = 0; each < code.registers; ++each) {
        const auto isWrittenIn = [&](uint32_t block) { return std::ranges::binary_search(writtenIn[each], block); };
        graph::traceLiveness(each, readFirstIn[each], predecessorsOf, isWrittenIn, liveIn, &liveOut);
    }
    return liveOut;
}

// Calls `action(block, instruction, the tracked registers that are live after it)` for each instruction, from each
// block's end to its start.
template <typename Action>
void walkBackwards(const Code& code, const std::vector<bool>& isTracked, Action action) {
    const Lists liveOut = findLiveOut(code, isTracked);
    for (uint32_t block = 0; block < code.blocks.size(); ++block) {
        LiveSet live(liveOut[block].begin(), liveOut[block].end());
        for (auto instruction = code.blocks[block].rbegin(); instruction != code.blocks[block].rend(); ++instruction) {
            action(block, *instruction, live);

            // The written field comes first, so a register that is both read and written stays live.
            forEachRegister(*instruction, [&](uint32_t field, bool isWritten) {
                if (isWritten)
                    live.erase(field);
                else if (isLocal(field) && isTracked[field])
                    live.insert(field);
            });
        }
    }
}

// Union-find, with path halving.
class DisjointSets {
public:
    explicit DisjointSets(size_t count) : parents(count) { std::iota(parents.begin(), parents.end(), 0); }

    uint32_t find(uint32_t member) {
        while (parents[member] != member) {
            parents[member] = parents[parents[member]];
            member = parents[member];
        }
        return member;
    }

    void merge(uint32_t from, uint32_t into) { parents[find(from)] = find(into); }

private:
    std::vector<uint32_t> parents;
};

struct Move {
    uint32_t to;
    uint32_t from;
};

// The moves between the function's own registers, in the order in which to try them. One merger may prevent another, so
// later blocks come first: the move on a loop's back edge runs more often than the one on its entry.
std::vector<Move> findMoves(const Code& code) {
    std::vector<Move> moves;
    for (auto block = code.order.rbegin(); block != code.order.rend(); ++block)
        for (const vm::Instruction& instruction : code.blocks[*block]) {
            const Move move{instruction.fields[0], instruction.fields[1]};
            if (instruction.opcode == Opcode::Move && isLocal(move.to) && isLocal(move.from)) moves.push_back(move);
        }
    return moves;
}

// By register: those that it interferes with. Only registers that a chain of moves connects can ever be merged, so only
// their interferences are recorded, which keeps the graph far smaller than the whole one.
Lists findInterferences(const Code& code, const std::vector<Move>& moves) {
    std::vector<bool> isMoved(code.registers);
    DisjointSets connected(code.registers);
    for (const Move& move : moves) {
        isMoved[move.to] = true;
        isMoved[move.from] = true;
        connected.merge(move.from, move.to);
    }

    // A register interferes with all that are live where it is written, but for the source of a move to it, which holds
    // the same value.
    Lists interferences(code.registers);
    walkBackwards(code, isMoved, [&](uint32_t, const vm::Instruction& instruction, const LiveSet& live) {
        const uint32_t written = instruction.fields[0];
        if (!writesRegister(instruction) || !isLocal(written) || !isMoved[written]) return;

        for (const uint32_t other : live) {
            const bool isSource = instruction.opcode == Opcode::Move && other == instruction.fields[1];
            if (other == written || isSource || connected.find(other) != connected.find(written)) continue;
            interferences[written].push_back(other);
            interferences[other].push_back(written);
        }
    });
    return interferences;
}

//   add.b  r2, r1, #1
//   move   r1, r2          ->   add.b  r1, r1, #1
void coalesce(Code& code) {
    const std::vector<Move> moves = findMoves(code);
    if (moves.empty()) return;

    // A set of merged registers has all its members' interferences at its representative. Only the shorter of two lists
    // is searched and copied, so that a long chain of moves does not take quadratic time.
    Lists interferences = findInterferences(code, moves);
    DisjointSets merged(code.registers);
    for (const Move& move : moves) {
        uint32_t small = merged.find(move.to);
        uint32_t large = merged.find(move.from);
        if (small == large) continue;
        if (interferences[small].size() > interferences[large].size()) std::swap(small, large);

        const auto isInLarge = [&](uint32_t other) { return merged.find(other) == large; };
        if (std::ranges::any_of(interferences[small], isInLarge)) continue;

        merged.merge(small, large);
        interferences[large].insert(interferences[large].end(), interferences[small].begin(),
                                    interferences[small].end());
    }

    for (Instructions& block : code.blocks) {
        for (vm::Instruction& instruction : block)
            forEachRegister(instruction, [&](uint32_t& field, bool) {
                if (isLocal(field)) field = merged.find(field);
            });
        std::erase_if(block, [](const vm::Instruction& each) {
            return each.opcode == Opcode::Move && each.fields[0] == each.fields[1];
        });
    }
}

// Expands the placeholders that selection has left around a call, for the registers that are live after it:
//
//   save                    save     r1
//                           save     r4
//   call fib       ->       call     fib
//   restore                 restore  r4
//                           restore  r1
void saveAcrossCalls(Code& code) {
    const auto hasSave = [](const Instructions& block) {
        return std::ranges::count(block, Opcode::Save, &vm::Instruction::opcode) != 0;
    };
    if (std::ranges::none_of(code.blocks, hasSave)) return;

    // The blocks are built backwards, so a Restore is met before its Save, and decides the registers for both. They are
    // kept on a stack, and so the two have opposite orders.
    std::vector<Instructions> blocks(code.blocks.size());
    std::vector<uint32_t> saved;
    const auto expand = [&](uint32_t block, const vm::Instruction& instruction, const LiveSet& live) {
        if (instruction.opcode != Opcode::Save && instruction.opcode != Opcode::Restore) {
            blocks[block].push_back(instruction);
            return;
        }

        if (instruction.opcode == Opcode::Restore)
            saved.assign(live.begin(), live.end());
        else
            std::ranges::reverse(saved);
        for (const uint32_t each : saved) blocks[block].push_back({instruction.opcode, {each}, instruction.location});
    };
    const std::vector<bool> allRegisters(code.registers, true);
    walkBackwards(code, allRegisters, expand);

    for (Instructions& block : blocks) std::ranges::reverse(block);
    code.blocks = std::move(blocks);
}

}  // namespace

// Coalescing comes first, because it leaves fewer registers to save.
void allocateRegisters(Code& code) {
    coalesce(code);
    saveAcrossCalls(code);
}

}  // namespace poly8::bytecode
