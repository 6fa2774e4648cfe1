#include "backends/lower/address_target.hpp"

#include "backends/lower/lowering.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;

// The library is checked only as far as it is reached, so its assignments are not all known.
bool keepsItsAddress(const sema::Variable& holder) {
    const bool mayChange = holder.isAssigned || holder.isAddressTaken || holder.isShared || holder.isLibrary;
    return holder.startAddress != nullptr && !mayChange && standsAlone(holder);
}

}  // namespace

std::optional<Target> startOf(const sema::Expression& place, bool throughVariables) {
    if (place.is(ExpressionKind::Variable)) return Target{&place.symbol->as<sema::Variable>()};

    const bool isElement = place.is(ExpressionKind::Element);
    std::optional<Target> target =
        isElement ? startOf(*place.operands[0], throughVariables) : targetOf(*place.operands[0], throughVariables);
    if (!target) return std::nullopt;
    if (!isElement) target->offset += place.integer;
    if (place.operands.size() == 1) return target;

    const sema::Expression& index = *place.operands[1];
    const int64_t stride = !isElement ? place.stride : place.operands[0]->type->isSplit ? 1 : place.type->scalarSize;
    target->offset += index.isConstant() ? index.integer * stride : 0;
    target->isExact &= index.isConstant();
    return target;
}

std::optional<Target> targetOf(const sema::Expression& address, bool throughVariables) {
    const sema::Expressions& operands = address.operands;
    if (throughVariables && address.is(ExpressionKind::Variable)) {
        const auto& holder = address.symbol->as<sema::Variable>();
        return keepsItsAddress(holder) ? targetOf(*holder.startAddress, false) : std::nullopt;
    }
    if (address.is(ExpressionKind::Convert))
        return operands[0]->type->scalarSize <= address.type->scalarSize ? targetOf(*operands[0], throughVariables)
                                                                         : std::nullopt;
    if (address.is(ExpressionKind::AddressOf)) {
        std::optional<Target> target = startOf(*operands[0], throughVariables);
        if (target && address.op == Operator::MsbAddress) target->offset += target->variable->type->length;
        if (target) target->namesHalf = address.op == Operator::LsbAddress || address.op == Operator::MsbAddress;
        return target;
    }
    if (!address.is(ExpressionKind::Binary) || (address.op != Operator::Add && address.op != Operator::Subtract))
        return std::nullopt;

    const bool isSwapped = address.op == Operator::Add && operands[0]->isConstant();
    std::optional<Target> target = targetOf(*operands[isSwapped ? 1 : 0], throughVariables);
    const sema::Expression& amount = *operands[isSwapped ? 0 : 1];
    if (!target) return std::nullopt;
    target->isExact &= amount.is(ExpressionKind::Integer);

    // An offset of -1 has become $ffff.
    const int64_t step = ir::signedValue(ir::integerOfSize(address.type->scalarSize), amount.integer);
    target->offset += address.op == Operator::Add ? step : -step;
    return target;
}

bool standsAlone(const sema::Variable& variable) {
    const sema::Block* block = blockOf(variable);
    return variable.role != sema::Variable::Role::Mapped && !variable.type->is(sema::TypeKind::Slice) &&
           (block == nullptr || block->address < 0);
}

}  // namespace poly8::lower
