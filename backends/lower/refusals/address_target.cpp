// A recursive walk over the checked tree, down to the variable, which adds up the constant offsets on the way back.
//
// Terms: a *place* denotes memory: a Variable, an Element `array[i]`, or an Indirect such as `p.field` and `@(p)`. A
// *split* array holds all its elements' low bytes and then all their high bytes, whose addresses are `&<words` and
// `&>words`. A Slice is an array parameter, and a Mapped variable a name for an address that the program gives.
#include "backends/lower/refusals/address_target.hpp"

#include "backends/lower/lowering.hpp"
#include "frontend/program/operators.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;

// Whether a variable keeps the address that its declaration gives it. Assembly may change one that is @shared, and one
// whose place is fixed may be written by way of its neighbours. The library is checked only as far as it is reached, so
// its assignments are not all known.
bool keepsItsAddress(const sema::Variable& holder) {
    const bool mayChange = holder.isAssigned || holder.isAddressTaken || holder.isShared || holder.isLibrary;
    return holder.startAddress != nullptr && !mayChange && hasUnknownNeighbours(holder);
}

// The bytes from one element to the next, for an Element or an Indirect. In a split array that is among the low bytes.
int64_t strideOf(const sema::Expression& place) {
    if (!place.is(ExpressionKind::Element)) return place.stride;
    return place.operands[0]->type->isSplit() ? 1 : sema::sizeOf(*place.type);
}

// `&place`, `&<place` and `&>place`.
std::optional<AddressTarget> targetOfAddressOf(const sema::Expression& address, Pointers pointers) {
    std::optional<AddressTarget> target = targetOfPlace(*address.operands[0], pointers);
    if (!target) return std::nullopt;

    // The high bytes of a split array follow all its low bytes.
    if (address.op == Operator::MsbAddress) target->offset += target->variable->type->length;
    target->namesHalf = address.op == Operator::LsbAddress || address.op == Operator::MsbAddress;
    return target;
}

// `address + amount`, `address - amount`, and `constant + address`.
std::optional<AddressTarget> targetOfSum(const sema::Expression& sum, Pointers pointers) {
    const bool isSwapped = sum.op == Operator::Add && sum.operands[0]->isConstant();
    const sema::Expression& address = *sum.operands[isSwapped ? 1 : 0];
    const sema::Expression& amount = *sum.operands[isSwapped ? 0 : 1];

    std::optional<AddressTarget> target = targetOfAddress(address, pointers);
    if (!target) return std::nullopt;
    target->isExact &= amount.is(ExpressionKind::Integer);

    // The amount has the address's unsigned type, in which -1 has become $ffff. If it is no constant, its `integer` is
    // not its value, and the offset means nothing since it is not exact.
    const int64_t step = ir::signedValue(ir::integerOfSize(sum.type->scalarSize), amount.integer);
    target->offset += sum.op == Operator::Add ? step : -step;
    return target;
}

}  // namespace

std::optional<AddressTarget> targetOfPlace(const sema::Expression& place, Pointers pointers) {
    if (place.is(ExpressionKind::Variable)) return AddressTarget{&place.symbol->as<sema::Variable>()};

    if (place.is(ExpressionKind::Field)) {
        std::optional<AddressTarget> target = targetOfPlace(*place.operands[0], pointers);
        if (target) target->offset += fieldsOf(*place.operands[0]->type)[place.integer].offset;
        return target;
    }
    if (place.is(ExpressionKind::Slice) && place.operands.size() == 1)
        return targetOfPlace(*place.operands[0], pointers);
    if (!place.isPlace()) return std::nullopt;

    // An Element lies in an array, which is a place. An Indirect lies at an address, plus a field's offset.
    const bool isElement = place.is(ExpressionKind::Element);
    std::optional<AddressTarget> target =
        isElement ? targetOfPlace(*place.operands[0], pointers) : targetOfAddress(*place.operands[0], pointers);
    if (!target) return std::nullopt;
    if (!isElement) target->offset += place.integer;
    if (place.operands.size() == 1) return target;

    const sema::Expression& index = *place.operands[1];
    if (index.isConstant())
        target->offset += index.integer * strideOf(place);
    else
        target->isExact = false;
    return target;
}

std::optional<AddressTarget> targetOfAddress(const sema::Expression& address, Pointers pointers) {
    switch (address.kind) {
        case ExpressionKind::Variable: {
            // The start address is static, so it names no further variable to follow.
            const auto& holder = address.symbol->as<sema::Variable>();
            if (pointers != Pointers::Followed || !keepsItsAddress(holder)) return std::nullopt;
            return targetOfAddress(*holder.startAddress, Pointers::Opaque);
        }
        case ExpressionKind::Convert: {
            const sema::Expression& operand = *address.operands[0];

            // A part of an address, such as `lsb(&row)`, points into no variable.
            const bool dropsBits = operand.type->scalarSize > address.type->scalarSize;
            return dropsBits ? std::nullopt : targetOfAddress(operand, pointers);
        }
        case ExpressionKind::AddressOf: return targetOfAddressOf(address, pointers);
        case ExpressionKind::Binary:
            if (!sema::isAdditive(address.op)) return std::nullopt;
            return targetOfSum(address, pointers);
        default: return std::nullopt;
    }
}

bool hasUnknownNeighbours(const sema::Variable& variable) {
    const sema::Block* block = blockOf(variable);
    const bool hasFixedPlace =
        variable.role == sema::Variable::Role::Mapped || (block != nullptr && block->address >= 0);
    return !hasFixedPlace && !variable.type->is(sema::TypeKind::Slice);
}

}  // namespace poly8::lower
