// The way to write new IR: a Builder appends instructions to its current block, and gives them their types, source
// positions and edges. It emits exactly what it is asked for, and leaves folding to the optimizer.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "backends/ir/module.hpp"

namespace poly8::ir {

// The address of a Load or a Store: symbol + offset + base + index. Any of the parts may be missing.
struct Place {
    SymbolId symbol = SymbolId::None;
    int64_t offset = 0;
    ValueId base = ValueId::None;
    ValueId index = ValueId::None;
    uint8_t flags = 0;  // AccessFlag; Plain and Aligned are added where the symbol proves them
};

class Builder {
public:
    // Starts at the end of the entry block, which it adds if there is none.
    Builder(Module& module, Function& function);

    Module& module;
    Function& function;
    BlockId block = BlockId::Entry;  // where instructions go

    // The source position that each new instruction gets.
    Span span;
    InlineSiteId inlinedAt = InlineSiteId::None;

    bool terminated() const;  // the current block has its terminator, and takes no more instructions
    Type typeOf(ValueId value) const { return function[value].type; }

    ValueId constant(Type type, uint64_t value) { return function.constant(type, value); }
    ValueId address(SymbolId symbol, int64_t offset = 0);
    ValueId emit(Op op, Type type, std::vector<ValueId> operands = {}, int64_t immediate = 0);
    ValueId param(size_t number);
    ValueId binary(Op op, ValueId left, ValueId right);         // arithmetic, comparisons and Concat
    ValueId resize(ValueId integer, Type type, bool isSigned);  // extends, truncates or does nothing
    ValueId load(Type type, const Place& place);
    ValueId store(const Place& place, ValueId value);
    // Adds a phi to the current block, whose predecessors must all be known.
    ValueId phi(Type type, std::span<const std::pair<BlockId, ValueId>> incoming);

    // Both give a value for each result. `instruction` receives the call itself, which a Flag needs as its operand.
    std::vector<ValueId> call(FunctionId callee, std::vector<ValueId> arguments, ValueId* instruction = nullptr);
    std::vector<ValueId> callIndirect(ValueId target, const Signature& signature, std::vector<ValueId> arguments,
                                      ValueId* instruction = nullptr);

    // These end the current block and add its edges. The targets must have no phis yet.
    void jump(BlockId target);
    void branch(ValueId condition, BlockId ifTrue, BlockId ifFalse);
    void switchOn(ValueId value, std::span<const std::pair<uint64_t, BlockId>> cases, BlockId otherwise);

private:
    ValueId access(Op op, Type type, const Place& place, ValueId stored);
    std::vector<ValueId> results(ValueId call, ValueId* instruction);
};

}  // namespace poly8::ir
