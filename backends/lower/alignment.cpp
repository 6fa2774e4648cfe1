#include "backends/lower/alignment.hpp"

#include <utility>

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;
using sema::TypeKind;
using Role = sema::Variable::Role;

constexpr int kMostRounds = 6;  // then nothing is guessed, and wide accesses through pointers go a byte at a time

}  // namespace

bool Alignment::guess(const void* subject) {
    if (!guesses || refuted.contains(subject)) return false;
    relied.insert(subject);
    return true;
}

void Alignment::refute(const void* subject) {
    if (refuted.insert(subject).second && relied.contains(subject)) wasWrong = true;
}

bool Alignment::startsAgain() {
    relied.clear();
    if (++rounds == kMostRounds) guesses = false;
    return std::exchange(wasWrong, false);
}

bool Alignment::isEvenType(const sema::Type& pointer) {
    return sema::sizeOf(*pointer.element) % 2 == 0 && guess(&pointer);
}

bool Alignment::isEvenVariable(const sema::Variable& variable) {
    const bool holdsAddress = variable.type->is(TypeKind::Address) || variable.type->is(TypeKind::Long);
    return holdsAddress && variable.role == Role::Declared && !variable.isShared &&
           (variable.data.empty() || isEven(*variable.data.front())) && guess(&variable);
}

bool Alignment::isEven(const sema::Expression& value) {
    const sema::Expressions& operands = value.operands;
    switch (value.kind) {
        case ExpressionKind::Integer: return value.integer % 2 == 0;
        case ExpressionKind::AddressOf: return isEvenPlace(*operands[0]);
        case ExpressionKind::Convert:
            return !operands[0]->type->base()->is(TypeKind::Float) && !value.type->base()->is(TypeKind::Bool) &&
                   isEven(*operands[0]);
        case ExpressionKind::Binary:
            if (value.op == Operator::Add || value.op == Operator::Subtract)
                return isEven(*operands[1]) && isEven(*operands[0]);
            if (value.op == Operator::Multiply || value.op == Operator::BitAnd)
                return isEven(*operands[1]) || isEven(*operands[0]);
            return value.op == Operator::ShiftLeft && operands[1]->is(ExpressionKind::Integer) &&
                   operands[1]->integer != 0;
        default: break;
    }
    if (value.type->is(TypeKind::Pointer)) return isEvenType(*value.type);
    return value.is(ExpressionKind::Variable) && isEvenVariable(value.symbol->as<sema::Variable>());
}

bool Alignment::isEvenPlace(const sema::Expression& place) {
    const sema::Expressions& operands = place.operands;
    if (place.is(ExpressionKind::Slice)) return isEvenPlace(*operands[0]);
    if (place.is(ExpressionKind::Element)) {
        const sema::Type& array = *operands[0]->type;
        return !array.isSplit && (array.element->scalarSize % 2 == 0 || isEven(*operands[1])) &&
               isEvenPlace(*operands[0]);
    }
    if (place.is(ExpressionKind::Indirect))
        return place.integer % 2 == 0 && (operands.size() == 1 || place.stride % 2 == 0 || isEven(*operands[1])) &&
               isEven(*operands[0]);
    if (place.type->is(TypeKind::Slice)) return isEvenType(*place.type);
    const auto& variable = place.symbol->as<sema::Variable>();
    return variable.role == Role::Mapped ? isEven(*variable.address) : !mayBeOdd(*variable.type);
}

void Alignment::noteValue(const sema::Expression& value) {
    if (!guesses) return;
    if (value.is(ExpressionKind::Slice) && !isEvenPlace(value)) refute(value.type);
    const bool isMade = value.is(ExpressionKind::Integer) || value.is(ExpressionKind::AddressOf) ||
                        value.is(ExpressionKind::SymbolAddress) || value.is(ExpressionKind::Convert) ||
                        value.is(ExpressionKind::Binary);
    if (isMade && value.type->is(TypeKind::Pointer) && sema::sizeOf(*value.type->element) % 2 == 0 && !isEven(value))
        refute(value.type);
}

void Alignment::noteStore(const sema::Symbol& variable, const sema::Expression* value) {
    if (!guesses) return;
    const bool advances = value != nullptr && value->is(ExpressionKind::Binary) &&
                          (value->op == Operator::Add || value->op == Operator::Subtract) &&
                          value->operands[0]->is(ExpressionKind::Previous);
    const sema::Type& type = *variable.as<sema::Variable>().type;
    if (!type.is(TypeKind::Address) && !type.is(TypeKind::Long)) return;
    if (value == nullptr || !isEven(advances ? *value->operands[1] : *value)) refute(&variable.as<sema::Variable>());
}

}  // namespace poly8::lower
