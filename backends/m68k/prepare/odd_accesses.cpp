// The 68000 reaches a word or a long only at an even address, so an access that may be odd goes a byte at a time. But a
// device tells bytes from a word, and so could an interrupt handler. An access that is not Plain therefore tests its
// address first, and stays whole if that is even.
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

enum class Parity : uint8_t { Even, Odd, Unknown };

struct Doubtful {
    ValueId access;
    bool isTested;
};

bool mayBeOdd(const ir::Function& function, const ir::Instruction& access) {
    return analysis::isAccess(access) && analysis::accessType(function, access) != Type::I8 &&
           (access.flags & ir::Aligned) == 0;
}

Parity parityOf(const ir::Module& module, const analysis::Ranges& ranges, const ir::Instruction& access) {
    int64_t offset = access.immediate;
    if (access.symbol != ir::SymbolId::None) {
        const ir::Symbol& symbol = module[access.symbol];
        if (symbol.kind == ir::SymbolKind::Fixed) offset += symbol.value;
        if (symbol.kind != ir::SymbolKind::Fixed && symbol.alignment % 2 != 0) return Parity::Unknown;
    }

    for (const size_t part : {ir::kBase, ir::kIndex}) {
        const analysis::Range range = ranges.at(access.operands[part], access.block);
        if (((range.zeros | range.ones) & 1) == 0) return Parity::Unknown;
        offset += range.ones & 1;
    }
    return offset % 2 == 0 ? Parity::Even : Parity::Odd;
}

// In the order of the blocks and of their code.
std::vector<Doubtful> findDoubtful(const ir::Module& module, const ir::Function& function) {
    const auto isCandidate = [&](const ir::Instruction& each) {
        return each.block != BlockId::None && mayBeOdd(function, each);
    };
    if (std::ranges::none_of(function.values, isCandidate)) return {};

    const analysis::Dominators dominators(function);
    const analysis::Loops loops(function, dominators);
    const analysis::Ranges ranges(module, function, dominators, loops);
    std::vector<Doubtful> found;
    for (const ir::Block& block : function.blocks)
        for (const ValueId id : block.code) {
            if (!mayBeOdd(function, function[id])) continue;
            const Parity parity = parityOf(module, ranges, function[id]);
            if (parity != Parity::Even)
                found.push_back({id, parity == Parity::Unknown && !analysis::isPlain(function[id])});
        }
    return found;
}

// Adds the accesses of single bytes that stand for one wider access.
class Bytewise {
public:
    Bytewise(const ir::Module& whole, ir::Function& code, ValueId access, opt::Inserter where)
        : module(whole), function(code), original(code[access]), cursor(where) {}

    ValueId add() {
        return original.op == Op::Load ? load(original.type, 0) : store(original.operands[ir::kStored], 0);
    }

private:
    static Type halfOf(Type type) { return type == Type::I16 ? Type::I8 : Type::I16; }

    ValueId accessByte(int64_t offset, ValueId stored) {
        ir::Instruction access = original;
        access.immediate += offset;
        access.least = 0;
        access.extent = UINT32_MAX;
        if (access.op == Op::Load) access.type = Type::I8;
        if (access.op == Op::Store) access.operands[ir::kStored] = stored;
        return cursor.add(std::move(access));
    }

    ValueId load(Type type, int64_t offset) {
        if (type == Type::I8) return accessByte(offset, ValueId::None);
        const ValueId high = load(halfOf(type), offset);
        const ValueId low = load(halfOf(type), offset + module.sizeOf(type) / 2);
        return cursor.add(Op::Concat, type, {low, high});
    }

    ValueId halve(Op op, ValueId value) {
        const Type half = halfOf(function[value].type);
        if (!function.isConstant(value)) return cursor.add(op, half, {value});
        return function.constant(half, function.constantOf(value) >> (op == Op::High ? bitsOf(half) : 0));
    }

    ValueId store(ValueId value, int64_t offset) {
        const Type type = function[value].type;
        if (type == Type::I8) return accessByte(offset, value);
        store(halve(Op::High, value), offset);
        return store(halve(Op::Trunc, value), offset + module.sizeOf(type) / 2);
    }

    const ir::Module& module;
    ir::Function& function;
    const ir::Instruction original;
    opt::Inserter cursor;
};

// Gives a bool. Only the lowest bit counts, so the terms are combined as bytes.
ValueId testOdd(const ir::Module& module, ir::Function& function, opt::Inserter cursor, const ir::Instruction access) {
    std::vector<ValueId> terms{access.operands[ir::kBase], access.operands[ir::kIndex]};
    int64_t offset = access.immediate;
    if (access.symbol != ir::SymbolId::None) {
        const ir::Symbol& symbol = module[access.symbol];
        if (symbol.kind == ir::SymbolKind::Fixed)
            offset += symbol.value;
        else if (symbol.alignment % 2 != 0)
            terms.push_back(function.address(module.pointerType(), access.symbol));
    }

    ValueId sum = ValueId::None;
    for (const ValueId term : terms) {
        if (function.isConstant(term)) {
            offset += function[term].immediate;
            continue;
        }
        const ValueId low = cursor.resize(term, Type::I8);
        sum = sum == ValueId::None ? low : cursor.binary(Op::Add, sum, low);
    }
    const ValueId bit = cursor.binary(Op::And, sum, function.constant(Type::I8, 1));
    return cursor.add(offset % 2 == 0 ? Op::Ne : Op::Eq, Type::I8, {bit, function.constant(Type::I8, 0)});
}

// Splits the access's block into a test, the two ways to make the access, and the rest. Gives the three new blocks.
std::vector<BlockId> branchOnAddress(const ir::Module& module, ir::Function& function, ValueId access,
                                     opt::Replacements& replacements) {
    const BlockId head = function[access].block;
    const auto position =
        static_cast<size_t>(std::ranges::find(function[head].code, access) - function[head].code.begin());
    const BlockId rest = ir::splitBlock(function, head, position);
    const BlockId even = ir::splitEdge(function, head, rest);
    const BlockId odd = opt::addJumpBlock(function, access);
    ir::setSuccessors(function, odd, {rest});

    const ValueId isOdd = testOdd(module, function, opt::Inserter::atEnd(function, head), function[access]);
    ir::setSuccessors(function, head, {odd, even});
    function[function.terminator(head)].op = Op::Branch;
    function[function.terminator(head)].operands = {isOdd};

    ir::Instruction aligned = function[access];
    aligned.flags |= ir::Aligned;
    const ValueId whole = opt::Inserter::atEnd(function, even).add(std::move(aligned));
    const ValueId joined = Bytewise(module, function, access, opt::Inserter::atEnd(function, odd)).add();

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
    const std::vector<Doubtful> doubtful = findDoubtful(module, function);
    const std::vector<BlockId> oldBlocks = function.blockIds();
    opt::Replacements replacements(function);

    // From the last to the first, so that each instruction moves to a new block only once.
    std::map<BlockId, std::vector<BlockId>> followers;  // the last first
    for (auto each = doubtful.rbegin(); each != doubtful.rend(); ++each) {
        const ValueId access = each->access;
        if (each->isTested) {
            std::vector<BlockId>& after = followers[function[access].block];
            const std::vector<BlockId> made = branchOnAddress(module, function, access, replacements);
            after.insert(after.end(), made.rbegin(), made.rend());
        } else {
            const opt::Inserter cursor = opt::Inserter::before(function, access);
            replacements.replace(access, Bytewise(module, function, access, cursor).add());
        }
    }
    replacements.apply();
    if (followers.empty()) return;

    std::vector<BlockId> order;
    for (const BlockId block : oldBlocks) {
        order.push_back(block);
        order.insert(order.end(), followers[block].rbegin(), followers[block].rend());
    }
    ir::reorderBlocks(function, order);
}

}  // namespace poly8::m68k
