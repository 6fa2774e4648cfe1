// Everything goes through emit(), which stamps the source position. The other methods work out a type, fill in operands
// that the caller may leave out, or add the edges of a terminator.
#include "backends/ir/builder.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "support/internal_error.hpp"

namespace poly8::ir {

Builder::Builder(Module& module, Function& function) : module(module), function(function) {
    if (function.blocks.empty()) function.addBlock();
}

bool Builder::terminated() const {
    return !function[block].code.empty() && has(function[function.terminator(block)].op, Terminates);
}

ValueId Builder::address(SymbolId symbol, int64_t offset) {
    return function.address(module.pointerType(), symbol, offset);
}

ValueId Builder::emit(Op op, Type type, std::vector<ValueId> operands, int64_t immediate) {
    ensure(!terminated(), "an instruction follows its block's terminator", span);
    return insert(function, block, function[block].code.size(),
                  {.op = op,
                   .type = type,
                   .inlinedAt = inlinedAt,
                   .immediate = immediate,
                   .span = span,
                   .operands = std::move(operands)});
}

ValueId Builder::param(size_t number) {
    return emit(Op::Param, function.signature.parameters[number].type, {}, static_cast<int64_t>(number));
}

ValueId Builder::binary(Op op, ValueId left, ValueId right) {
    Type type = typeOf(left);
    if (op == Op::Concat) type = integerOfSize(2 * module.sizeOf(type));
    if (has(op, Compares | ComparesFloats)) type = Type::I8;
    return emit(op, type, {left, right});
}

ValueId Builder::resize(ValueId integer, Type type, bool isSigned) {
    if (typeOf(integer) == type) return integer;
    if (bitsOf(type) < bitsOf(typeOf(integer))) return emit(Op::Trunc, type, {integer});
    return emit(isSigned ? Op::SExt : Op::ZExt, type, {integer});
}

ValueId Builder::access(Op op, Type type, const Place& place, ValueId stored) {
    // An access always has both operands, so that passes need no special case for a missing one.
    const ValueId base = place.base == ValueId::None ? constant(module.pointerType(), 0) : place.base;
    const ValueId subscript = place.index == ValueId::None ? constant(Type::I8, 0) : place.index;
    std::vector<ValueId> operands{base, subscript};
    if (op == Op::Store) operands.push_back(stored);

    const ValueId id = emit(op, type, std::move(operands), place.offset);
    Instruction& instruction = function[id];
    instruction.symbol = place.symbol;
    instruction.flags = place.flags;
    if (place.symbol == SymbolId::None) return id;

    // What the symbol proves. Of a pointer, only the caller or the optimizer can tell.
    const Symbol& symbol = module[place.symbol];
    if (!symbol.is(Volatile)) instruction.flags |= Plain;

    const bool startsEven = symbol.kind == SymbolKind::Fixed ? symbol.value % 2 == 0 : symbol.alignment % 2 == 0;
    const bool hasConstantAddress = place.base == ValueId::None && place.index == ValueId::None;
    if (startsEven && hasConstantAddress && place.offset % 2 == 0) instruction.flags |= Aligned;
    return id;
}

ValueId Builder::load(Type type, const Place& place) { return access(Op::Load, type, place, ValueId::None); }

ValueId Builder::store(const Place& place, ValueId value) { return access(Op::Store, Type::Void, place, value); }

ValueId Builder::phi(Type type, std::span<const std::pair<BlockId, ValueId>> incoming) {
    // The caller's pairs may come in any order, but a phi's operands follow the block's predecessors.
    std::vector<ValueId> operands(function[block].predecessors.size(), ValueId::None);
    for (const auto& [from, value] : incoming) operands[predecessorIndex(function, block, from)] = value;

    return insert(function, block, phiCount(function, block),
                  {.op = Op::Phi, .type = type, .inlinedAt = inlinedAt, .span = span, .operands = std::move(operands)});
}

// Emits the Result instructions that must follow a call.
std::vector<ValueId> Builder::results(ValueId call, ValueId* instruction) {
    if (instruction != nullptr) *instruction = call;
    std::vector<ValueId> values;
    for (const Slot& slot : module.signatureOf(function[call]).results)
        values.push_back(emit(Op::Result, slot.type, {call}, static_cast<int64_t>(values.size())));
    return values;
}

std::vector<ValueId> Builder::call(FunctionId callee, std::vector<ValueId> arguments, ValueId* instruction) {
    const ValueId id = emit(Op::Call, Type::Void, std::move(arguments));
    function[id].symbol = module[callee].symbol;
    return results(id, instruction);
}

std::vector<ValueId> Builder::callIndirect(ValueId target, const Signature& signature, std::vector<ValueId> arguments,
                                           ValueId* instruction) {
    // The instruction names its signature by number, and equal signatures share one.
    const auto number = std::ranges::find(module.signatures, signature) - module.signatures.begin();
    if (number == std::ssize(module.signatures)) module.signatures.push_back(signature);

    arguments.insert(arguments.begin(), target);
    return results(emit(Op::CallIndirect, Type::Void, std::move(arguments), number), instruction);
}

void Builder::jump(BlockId target) {
    emit(Op::Jump, Type::Void);
    setSuccessors(function, block, {target});
}

void Builder::branch(ValueId condition, BlockId ifTrue, BlockId ifFalse) {
    emit(Op::Branch, Type::Void, {condition});
    setSuccessors(function, block, {ifTrue, ifFalse});
}

void Builder::switchOn(ValueId value, std::span<const std::pair<uint64_t, BlockId>> cases, BlockId otherwise) {
    // Each case has the same number among the operands as among the successors.
    std::vector<ValueId> operands{value};
    std::vector<BlockId> successors{otherwise};
    for (const auto& [choice, target] : cases) {
        operands.push_back(constant(typeOf(value), choice));
        successors.push_back(target);
    }

    emit(Op::Switch, Type::Void, std::move(operands));
    setSuccessors(function, block, std::move(successors));
}

}  // namespace poly8::ir
