// Makes word and long accesses safe at any address, on the IR. The 68000 takes an exception if one is at an odd
// address, and a program's pointers may hold any.
//
// An access that is known to be even stays. One that may be odd goes a byte at a time, the high byte first:
//
//     x = load.w [p]     ->     high = load.b [p]; low = load.b [p + 1]; x = concat(low, high)
//
// But a device tells two bytes from a word, and an interrupt handler could come between them. So an access that is not
// known to reach only ordinary memory (ir::Plain) tests its address when it runs, and stays whole if that is even:
//
//     x = load.w [p]     ->     if (p & 1) { x = the bytes, as above } else { x = load.w [p] }
//
// An access is a load or a store, and its address is symbol + offset + base + zext(index). The offset is its
// `immediate`, and a base or an index that it lacks is the constant 0. The flag Aligned says that lowering or the
// optimizer knows the address to be even, and is trusted. A Fixed symbol is one whose address the program gives, as its
// `value`; any other is even if its alignment is.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/analysis/program/effects.hpp"
#include "backends/ir/edit.hpp"
#include "backends/ir/reorder.hpp"
#include "backends/m68k/passes.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::m68k {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;
using opt::Inserter;

enum class Parity : uint8_t { Even, Odd, Unknown };

struct UnalignedAccess {
    ValueId id;
    bool needsTest;  // otherwise it always goes by bytes
};

bool mayBeOdd(const ir::Function& function, const ir::Instruction& access) {
    return analysis::isAccess(access) && analysis::accessType(function, access) != Type::I8 &&
           (access.flags & ir::Aligned) == 0;
}

// Whether the access names a symbol that the layout may put at an odd address.
bool symbolMayBeOdd(const ir::Module& module, const ir::Instruction& access) {
    if (access.symbol == ir::SymbolId::None) return false;

    const ir::Symbol& symbol = module[access.symbol];
    return symbol.kind != ir::SymbolKind::Fixed && symbol.alignment % 2 != 0;
}

// What is known of the address as a number: the offset, and the address of a Fixed symbol.
int64_t constantPartOf(const ir::Module& module, const ir::Instruction& access) {
    const bool isFixed = access.symbol != ir::SymbolId::None && module[access.symbol].kind == ir::SymbolKind::Fixed;
    return access.immediate + (isFixed ? module[access.symbol].value : 0);
}

Parity parityOf(const ir::Module& module, const analysis::Ranges& ranges, const ir::Instruction& access) {
    if (symbolMayBeOdd(module, access)) return Parity::Unknown;

    // Range analysis also knows single bits, such as that `i << 1` ends in 0.
    int64_t sum = constantPartOf(module, access);
    for (const size_t part : {ir::kBase, ir::kIndex}) {
        const analysis::Range range = ranges.at(access.operands[part], access.block);
        if (((range.zeros | range.ones) & 1) == 0) return Parity::Unknown;
        sum += range.ones & 1;
    }
    return sum % 2 == 0 ? Parity::Even : Parity::Odd;
}

// In the order of the blocks and of their code.
std::vector<UnalignedAccess> findUnaligned(const ir::Module& module, const ir::Function& function) {
    // Most functions have none, and are spared the range analysis.
    const auto isCandidate = [&](const ir::Instruction& each) {
        return each.block != BlockId::None && mayBeOdd(function, each);
    };
    if (std::ranges::none_of(function.values, isCandidate)) return {};

    const analysis::Dominators dominators(function);
    const analysis::Loops loops(function, dominators);
    const analysis::Ranges ranges(module, function, dominators, loops);
    std::vector<UnalignedAccess> found;
    for (const ir::Block& block : function.blocks) {
        for (const ValueId id : block.code) {
            if (!mayBeOdd(function, function[id])) continue;

            const Parity parity = parityOf(module, ranges, function[id]);

            // An access that is known to be odd has no whole form to keep, even if it is not Plain.
            if (parity != Parity::Even)
                found.push_back({.id = id, .needsTest = parity == Parity::Unknown && !analysis::isPlain(function[id])});
        }
    }
    return found;
}

// Adds the accesses of single bytes that stand for one wider access. A long is halved twice. So is a float, which on
// the 68000 is four bytes in an ordinary register.
class ByteSplitter {
public:
    ByteSplitter(const ir::Module& module, ir::Function& function, ValueId access, Inserter inserter)
        : module(module), function(function), original(function[access]), inserter(inserter) {}

    // Gives the loaded value, or the last store.
    ValueId run() {
        return original.op == Op::Load ? load(original.type, 0) : store(original.operands[ir::kStored], 0);
    }

private:
    static Type halfOf(Type type) { return type == Type::I16 ? Type::I8 : Type::I16; }

    // The byte's access keeps the original's flags and alias facts. But `least` and `extent` record the range of the
    // whole value, which is not true of a byte, so they go back to claiming nothing.
    ValueId accessByte(int64_t offset, ValueId stored) {
        ir::Instruction access = original;
        access.immediate += offset;
        access.least = 0;
        access.extent = UINT32_MAX;
        if (access.op == Op::Load) access.type = Type::I8;
        if (access.op == Op::Store) access.operands[ir::kStored] = stored;
        return inserter.add(std::move(access));
    }

    ValueId load(Type type, int64_t offset) {
        if (type == Type::I8) return accessByte(offset, ValueId::None);

        const ValueId high = load(halfOf(type), offset);
        const ValueId low = load(halfOf(type), offset + module.sizeOf(type) / 2);
        return inserter.add(Op::Concat, type, {low, high});
    }

    // `op` is High or Trunc. No optimizer runs after this, so a constant is folded here.
    ValueId takeHalf(Op op, ValueId value) {
        const Type half = halfOf(function[value].type);
        if (!function.isConstant(value)) return inserter.add(op, half, {value});
        return function.constant(half, function.constantOf(value) >> (op == Op::High ? bitsOf(half) : 0));
    }

    ValueId store(ValueId value, int64_t offset) {
        const Type type = function[value].type;
        if (type == Type::I8) return accessByte(offset, value);

        store(takeHalf(Op::High, value), offset);
        return store(takeHalf(Op::Trunc, value), offset + module.sizeOf(type) / 2);
    }

    const ir::Module& module;
    ir::Function& function;
    const ir::Instruction original;  // a copy, because adding instructions moves them all
    Inserter inserter;
};

// Adds a test of whether the address is odd, and gives that bool. Only the lowest bit counts, so the terms are summed
// as bytes, and the constant ones only decide which way the test goes.
ValueId addOddTest(const ir::Module& module, ir::Function& function, ValueId id, Inserter inserter) {
    const ir::Instruction access = function[id];
    std::vector<ValueId> terms{access.operands[ir::kBase], access.operands[ir::kIndex]};
    if (symbolMayBeOdd(module, access)) terms.push_back(function.address(module.pointerType(), access.symbol));

    // At least one term is not constant, or the parity would be known.
    int64_t constant = constantPartOf(module, access);
    ValueId sum = ValueId::None;
    for (const ValueId term : terms) {
        if (function.isConstant(term)) {
            constant += function[term].immediate;
            continue;
        }
        const ValueId low = inserter.resize(term, Type::I8);
        sum = sum == ValueId::None ? low : inserter.binary(Op::Add, sum, low);
    }

    const ValueId bit = inserter.binary(Op::And, sum, function.constant(Type::I8, 1));
    return inserter.add(constant % 2 == 0 ? Op::Ne : Op::Eq, Type::I8, {bit, function.constant(Type::I8, 0)});
}

// Makes a diamond of the access's block: a head that tests, the two ways to make the access, and the rest. Gives the
// three new blocks, in the order in which they should follow the head.
std::vector<BlockId> branchOnAddress(const ir::Module& module, ir::Function& function, ValueId access,
                                     opt::Replacements& replacements) {
    const BlockId head = function[access].block;
    const auto position =
        static_cast<size_t>(std::ranges::find(function[head].code, access) - function[head].code.begin());
    const BlockId rest = ir::splitBlock(function, head, position);
    const BlockId even = ir::splitEdge(function, head, rest);
    const BlockId odd = opt::addJumpBlock(function, access);
    ir::setSuccessors(function, odd, {rest});

    // The jump that the split has left in the head becomes the branch.
    const ValueId isOdd = addOddTest(module, function, access, Inserter::atEnd(function, head));
    ir::setSuccessors(function, head, {odd, even});
    function[function.terminator(head)].op = Op::Branch;
    function[function.terminator(head)].operands = {isOdd};

    ir::Instruction aligned = function[access];
    aligned.flags |= ir::Aligned;
    const ValueId whole = Inserter::atEnd(function, even).add(std::move(aligned));
    const ValueId joined = ByteSplitter(module, function, access, Inserter::atEnd(function, odd)).run();

    // Nothing uses a store's value, so either of them can stand for it.
    ValueId result = whole;
    if (function[access].op == Op::Load) {
        result = opt::addPhi(function, rest, function[access].type);
        function[result].operands[ir::predecessorIndex(function, rest, even)] = whole;
        function[result].operands[ir::predecessorIndex(function, rest, odd)] = joined;
    }
    replacements.replace(access, result);
    return {odd, even, rest};
}

}  // namespace

void splitOddAccesses(const ir::Module& module, ir::Function& function) {
    const std::vector<UnalignedAccess> accesses = findUnaligned(module, function);
    const std::vector<BlockId> oldBlocks = function.blockIds();
    opt::Replacements replacements(function);

    // From the last to the first, so that each instruction moves to a new block only once.
    // `followers` is by old block: the new ones that are made of it, the last first.
    std::map<BlockId, std::vector<BlockId>> followers;
    for (auto access = accesses.rbegin(); access != accesses.rend(); ++access) {
        if (access->needsTest) {
            std::vector<BlockId>& after = followers[function[access->id].block];
            const std::vector<BlockId> made = branchOnAddress(module, function, access->id, replacements);
            after.insert(after.end(), made.rbegin(), made.rend());
        } else {
            const Inserter inserter = Inserter::before(function, access->id);
            replacements.replace(access->id, ByteSplitter(module, function, access->id, inserter).run());
        }
    }
    replacements.apply();
    if (followers.empty()) return;

    // In a function with assembly the blocks lie in memory by their numbers, and assembly may run on into the next one.
    // So the parts of a block must stay together.
    std::vector<BlockId> order;
    for (const BlockId block : oldBlocks) {
        order.push_back(block);
        order.insert(order.end(), followers[block].rbegin(), followers[block].rend());
    }
    ir::reorderBlocks(function, order);
}

}  // namespace poly8::m68k
