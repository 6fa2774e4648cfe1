// Adding values and blocks to a function. Constants and addresses are interned, so that passes can compare them by id.
#include "backends/ir/function.hpp"

namespace poly8::ir {
namespace {

// The key needs no operation: an Address has a symbol, and a Const has none.
ValueId intern(Function& function, Op op, Type type, SymbolId symbol, int64_t immediate) {
    const auto [entry, isNew] = function.interned.try_emplace({type, symbol, immediate});
    if (isNew) entry->second = function.add({.op = op, .type = type, .symbol = symbol, .immediate = immediate});
    return entry->second;
}

}  // namespace

ValueId Function::add(Instruction instruction) {
    values.push_back(std::move(instruction));
    return static_cast<ValueId>(values.size() - 1);
}

BlockId Function::addBlock() {
    blocks.emplace_back();
    return static_cast<BlockId>(blocks.size() - 1);
}

ValueId Function::constant(Type type, uint64_t value) {
    return intern(*this, Op::Const, type, SymbolId::None, static_cast<int64_t>(value & maskOf(type)));
}

// The offset is wrapped to the pointer's width, so that +65535 and -1 are one value on a 6502.
ValueId Function::address(Type pointer, SymbolId target, int64_t offset) {
    return intern(*this, Op::Address, pointer, target, signedValue(pointer, offset));
}

std::vector<BlockId> Function::blockIds() const {
    std::vector<BlockId> ids;
    ids.reserve(blocks.size());
    for (size_t at = 0; at < blocks.size(); ++at)
        if (!blocks[at].removed) ids.push_back(static_cast<BlockId>(at));
    return ids;
}

std::vector<bool> Function::reachedFrom(const std::vector<BlockId>& starts) const {
    std::vector<bool> reached(blocks.size());
    std::vector<BlockId> pending = starts;
    while (!pending.empty()) {
        const BlockId block = pending.back();
        pending.pop_back();
        if (reached[index(block)]) continue;

        reached[index(block)] = true;
        pending.insert(pending.end(), (*this)[block].successors.begin(), (*this)[block].successors.end());
    }
    return reached;
}

}  // namespace poly8::ir
