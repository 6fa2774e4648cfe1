#include "backends/lower/body/alignment.hpp"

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

bool Alignment::isEvenType(const sema::Type& pointer) { return sema::sizeOf(*pointer.element) != 1 && guess(&pointer); }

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

// Whatever holds pointers of this type, or is one, can be written without its type.
void Alignment::distrust(const sema::Type& holder) {
    if (holder.is(TypeKind::Pointer)) return refute(&holder);
    if (holder.isAnyArray()) return distrust(*holder.element);
    if (!holder.is(TypeKind::Struct) || !distrusted.insert(&holder).second) return;
    for (const sema::Field& field : holder.symbol->as<sema::Struct>().fields) distrust(*field.type);
}

// Null if the address is made from no variable.
const sema::Symbol* Alignment::roomOf(const sema::Expression& address) const {
    if (address.is(ExpressionKind::Variable)) {
        if (const auto held = heldRooms.find(address.symbol); held != heldRooms.end()) return held->second;
        const auto& variable = address.symbol->as<sema::Variable>();
        const sema::Expression* first = variable.data.size() == 1 ? variable.data.front() : nullptr;
        const bool holdsAddress = first != nullptr && first->is(ExpressionKind::AddressOf) &&
                                  first->operands[0]->is(ExpressionKind::Variable);
        return holdsAddress ? first->operands[0]->symbol : address.symbol;
    }
    const bool staysNear = address.is(ExpressionKind::Convert) || address.is(ExpressionKind::Binary) ||
                           address.is(ExpressionKind::AddressOf) || address.is(ExpressionKind::Element);
    return staysNear ? roomOf(*address.operands[0]) : nullptr;
}

void Alignment::noteRawWrite(const sema::Expression& address) {
    const sema::Symbol* variable = roomOf(address);
    if (variable == nullptr) return;
    Room& room = rooms[variable];
    room.isWrittenRaw = true;
    for (const sema::Type* type : room.types) distrust(*type);
}

// Memory that is seen under two types may get a pointer under the other one.
void Alignment::noteRetyping(const sema::Expression& source, const sema::Type& type) {
    const sema::Type* from = source.type->is(TypeKind::Pointer) ? source.type->element : nullptr;
    if (source.is(ExpressionKind::AddressOf)) from = source.operands[0]->type;
    const sema::Type* to = type.is(TypeKind::Pointer) ? type.element : nullptr;
    if (from != nullptr && from->isAnyArray() && from->element == to) return;
    if (from == to || type.base()->is(TypeKind::Bool)) return;

    if (from != nullptr) distrust(*from);
    if (to == nullptr || source.is(ExpressionKind::Integer)) return;

    // Room without contents is how structs are usually made, and harmless until something pokes an address.
    const sema::Expression* variable = source.is(ExpressionKind::AddressOf) ? source.operands[0] : nullptr;
    const bool hasContents = variable != nullptr && variable->is(ExpressionKind::Variable) &&
                             !variable->symbol->as<sema::Variable>().data.empty();
    if (const sema::Symbol* room = roomOf(source)) {
        rooms[room].types.insert(to);
        if (rooms[room].isWrittenRaw) distrust(*to);
    }
    if (hasContents || source.is(ExpressionKind::SymbolAddress) || source.type->is(TypeKind::Pointer) || pokesOddValues)
        distrust(*to);
    else
        laidOverRoom.insert(to);
}

void Alignment::noteOperands(const sema::Expression& value) {
    if (value.is(ExpressionKind::AddressOf)) noteRetyping(value, *value.type);
    if (value.is(ExpressionKind::Convert)) noteRetyping(*value.operands[0], *value.type);

    // The operands of arithmetic come here only as its parts.
    for (const sema::Expression* operand : value.operands)
        if (value.is(ExpressionKind::Binary) && value.op != Operator::Equal && value.op != Operator::NotEqual)
            noteOperands(*operand);
}

void Alignment::noteValue(const sema::Expression& value) {
    if (!guesses) return;
    noteOperands(value);
    if (value.is(ExpressionKind::Slice) && !isEvenPlace(value)) refute(value.type);

    const bool isForeign = value.is(ExpressionKind::Call) && value.symbol->is(sema::SymbolKind::Sub) &&
                           value.symbol->as<sema::Sub>().form != sema::Sub::Form::Plain;
    if (isForeign) distrust(*value.type);

    const bool isMade = value.is(ExpressionKind::Integer) || value.is(ExpressionKind::AddressOf) ||
                        value.is(ExpressionKind::SymbolAddress) || value.is(ExpressionKind::Convert) ||
                        value.is(ExpressionKind::Binary);
    if (isMade && value.type->is(TypeKind::Pointer) && !isEven(value)) refute(value.type);
}

void Alignment::notePoke(const sema::Expression& place, const sema::Expression& value) {
    if (!guesses || place.is(ExpressionKind::Variable)) return;
    const sema::Expression& address = *place.operands[0];
    const bool isClearing = value.is(ExpressionKind::Integer) && value.integer == 0;
    const bool isTyped = address.type->is(TypeKind::Pointer) && !address.type->element->isScalar();
    if (!isClearing && !isTyped && !place.type->is(TypeKind::Pointer)) noteRawWrite(address);
    if (!place.is(ExpressionKind::Indirect) || address.type->is(TypeKind::Pointer)) return;

    noteOperands(address);
    if (place.type->scalarSize != sizeof(uint32_t) || place.type->is(TypeKind::Pointer) || isEven(value)) return;
    pokesOddValues = true;
    for (const sema::Type* type : std::exchange(laidOverRoom, {})) distrust(*type);
}

void Alignment::noteCall(const sema::Expression& call) {
    if (!guesses || call.operands.empty()) return;
    const sema::Expression& last = *call.operands.back();
    if (call.is(ExpressionKind::Builtin)) {
        using enum sema::Builtin;
        const sema::Builtin which = call.builtin;
        const bool changesBits = which == SetLsb || which == SetMsb || which == Rol || which == Ror || which == Rol2 ||
                                 which == Ror2 || (which == Swap && call.operands[0]->type != last.type);
        if (which == Pokemon) noteRawWrite(*call.operands[0]);
        if (changesBits) distrust(*call.operands[0]->type);
        if (changesBits && which == Swap) distrust(*last.type);
        return;
    }

    const bool isClearing = call.symbol->isLibrary && call.symbol->name.starts_with("memset") &&
                            last.is(ExpressionKind::Integer) && last.integer == 0;
    for (const sema::Expression* argument : call.operands) {
        const sema::Type& type = *argument->type;
        const bool isRaw = type.is(TypeKind::Address) || type.is(TypeKind::Long) ||
                           (type.is(TypeKind::Pointer) && sema::sizeOf(*type.element) == 1);
        if (isRaw && !isClearing) noteRawWrite(*argument);
    }
}

void Alignment::noteExposed(const sema::Variable& variable) {
    if (!guesses) return;
    refute(&variable);
    distrust(*variable.type);
}

void Alignment::noteStore(const sema::Symbol& variable, const sema::Expression* value) {
    if (!guesses) return;
    const bool advances = value != nullptr && value->is(ExpressionKind::Binary) &&
                          (value->op == Operator::Add || value->op == Operator::Subtract) &&
                          value->operands[0]->is(ExpressionKind::Previous);
    const sema::Type& type = *variable.as<sema::Variable>().type;
    if (!type.is(TypeKind::Address) && !type.is(TypeKind::Long)) return;
    if (const sema::Symbol* room = value == nullptr ? nullptr : roomOf(*value)) heldRooms.emplace(&variable, room);
    if (value == nullptr || !isEven(advances ? *value->operands[1] : *value)) refute(&variable.as<sema::Variable>());
}

}  // namespace poly8::lower
