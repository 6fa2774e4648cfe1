// Registers are plentiful, so allocation only has to remove moves (Chaitin's coalescing) and keep recursion right.
#include <algorithm>
#include <numeric>
#include <set>

#include "backends/bytecode/code.hpp"
#include "support/graph/liveness.hpp"

namespace poly8::bytecode {
namespace {

using vm::Opcode;
using Lists = std::vector<std::vector<uint32_t>>;

bool isLocalMove(const vm::Instruction& instruction) {
    return instruction.opcode == Opcode::Move && isLocal(instruction.fields[0]) && isLocal(instruction.fields[1]);
}

// For each block, which of the wanted registers are live at its end.
Lists liveAtEnds(const Code& code, const std::vector<bool>& wanted) {
    Lists predecessors(code.blocks.size());
    Lists writtenIn(code.registers);
    Lists readFirstIn(code.registers);
    for (uint32_t block = 0; block < code.blocks.size(); ++block) {
        for (const vm::Instruction& instruction : code.blocks[block]) {
            if (goesToBlock(instruction)) predecessors[instruction.fields[3]].push_back(block);
            for (const bool writes : {false, true})
                forEachRegister(instruction, [&](uint32_t field, bool isWritten) {
                    if (isWritten != writes || !isLocal(field) || !wanted[field]) return;
                    if (writtenIn[field].empty() || writtenIn[field].back() != block)
                        (writes ? writtenIn : readFirstIn)[field].push_back(block);
                });
        }
    }

    Lists liveIn(code.blocks.size());
    Lists liveOut(code.blocks.size());
    const auto predecessorsOf = [&](uint32_t block) -> const std::vector<uint32_t>& { return predecessors[block]; };
    for (uint32_t each = 0; each < code.registers; ++each) {
        const auto isWrittenIn = [&](uint32_t block) { return std::ranges::binary_search(writtenIn[each], block); };
        graph::traceLiveness(each, readFirstIn[each], predecessorsOf, isWrittenIn, liveIn, &liveOut);
    }
    return liveOut;
}

// Calls `action(block, instruction, live after it)` for each instruction, from each block's end to its start.
template <typename Action>
void walkBackwards(const Code& code, const std::vector<bool>& wanted, Action action) {
    const Lists liveOut = liveAtEnds(code, wanted);
    for (uint32_t block = 0; block < code.blocks.size(); ++block) {
        std::set<uint32_t> live(liveOut[block].begin(), liveOut[block].end());
        std::for_each(code.blocks[block].rbegin(), code.blocks[block].rend(), [&](const vm::Instruction& instruction) {
            action(block, instruction, live);
            forEachRegister(instruction, [&](uint32_t field, bool isWritten) {
                if (isWritten)
                    live.erase(field);
                else if (isLocal(field) && wanted[field])
                    live.insert(field);
            });
        });
    }
}

class Groups {
public:
    explicit Groups(size_t count) : parents(count) { std::iota(parents.begin(), parents.end(), 0); }

    uint32_t find(uint32_t member) {
        while (parents[member] != member) member = parents[member] = parents[parents[member]];
        return member;
    }
    void merge(uint32_t from, uint32_t into) { parents[find(from)] = find(into); }

private:
    std::vector<uint32_t> parents;
};

void coalesce(Code& code) {
    std::vector<std::pair<uint32_t, uint32_t>> moves;
    std::vector<bool> isMoved(code.registers);
    Groups related(code.registers);  // only registers that moves connect can be merged, so only their conflicts matter
    // Later blocks first: a loop's back edge matters more than its entry.
    std::for_each(code.order.rbegin(), code.order.rend(), [&](uint32_t block) {
        for (const vm::Instruction& instruction : code.blocks[block]) {
            if (!isLocalMove(instruction)) continue;
            const auto [to, from] = moves.emplace_back(instruction.fields[0], instruction.fields[1]);
            isMoved[to] = isMoved[from] = true;
            related.merge(from, to);
        }
    });
    if (moves.empty()) return;

    Lists conflicts(code.registers);
    walkBackwards(code, isMoved, [&](uint32_t, const vm::Instruction& instruction, const std::set<uint32_t>& live) {
        const uint32_t written = instruction.fields[0];
        if (vm::shapeOf(instruction.opcode)[0] != 'w' || !isLocal(written) || !isMoved[written]) return;
        for (const uint32_t other : live) {
            if (other == written || related.find(other) != related.find(written)) continue;
            if (instruction.opcode == Opcode::Move && other == instruction.fields[1]) continue;
            conflicts[written].push_back(other);
            conflicts[other].push_back(written);
        }
    });

    Groups merged(code.registers);
    for (const auto& [to, from] : moves) {
        uint32_t small = merged.find(to);
        uint32_t large = merged.find(from);
        if (conflicts[small].size() > conflicts[large].size()) std::swap(small, large);
        if (small == large ||
            std::ranges::any_of(conflicts[small], [&](uint32_t other) { return merged.find(other) == large; }))
            continue;
        merged.merge(small, large);
        conflicts[large].insert(conflicts[large].end(), conflicts[small].begin(), conflicts[small].end());
    }
    for (auto& instructions : code.blocks) {
        for (vm::Instruction& instruction : instructions)
            forEachRegister(instruction, [&](uint32_t& field, bool) {
                if (isLocal(field)) field = merged.find(field);
            });
        std::erase_if(instructions, [](const vm::Instruction& each) {
            return each.opcode == Opcode::Move && each.fields[0] == each.fields[1];
        });
    }
}

void saveAcrossCalls(Code& code) {
    const auto hasSave = [](const auto& block) {
        return std::ranges::count(block, Opcode::Save, &vm::Instruction::opcode) != 0;
    };
    if (std::ranges::none_of(code.blocks, hasSave)) return;
    decltype(code.blocks) blocks(code.blocks.size());
    std::vector<uint32_t> saved;
    walkBackwards(code, std::vector(code.registers, true),
                  [&](uint32_t block, const vm::Instruction& instruction, const std::set<uint32_t>& live) {
                      if (instruction.opcode == Opcode::Restore)
                          saved.assign(live.begin(), live.end());
                      else if (instruction.opcode == Opcode::Save)
                          std::ranges::reverse(saved);
                      else
                          return blocks[block].push_back(instruction);
                      for (const uint32_t each : saved)
                          blocks[block].push_back({instruction.opcode, {each}, instruction.location});
                  });
    for (auto& block : blocks) std::ranges::reverse(block);
    code.blocks = std::move(blocks);
}

}  // namespace

void allocateRegisters(Code& code) {
    coalesce(code);
    saveAcrossCalls(code);
}

}  // namespace poly8::bytecode
