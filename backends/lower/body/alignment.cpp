// Guesses which pointers are even on the 68000, and collects the evidence against each guess. alignment.hpp has the
// idea.
//
// The analysis is flow-insensitive and works on the checked tree: one odd value of a type, anywhere, refutes the guess
// for the whole type. Refutations only accumulate, so the rounds come to an end.
//
// A needless refutation only makes accesses slower. A missed one makes the CPU trap, so each check errs towards odd.
// Three things are assumed, as docs/language.md says:
//
//   - A write stays inside the variable, the block or the field whose address it is made from.
//   - Two structs of one type do not overlap in part.
//   - Machine code that is given a typed pointer stores only even pointers through it.
//
// Terms: a *place* is an expression that denotes memory. An Element is `array[i]`; an Indirect is memory at an address,
// such as `p.field` or `@(p)`; a Slice is an array parameter or the argument for one. A *raw write* stores bytes
// without regard for the types that lie there. Types are interned, so their addresses identify them.
#include "backends/lower/body/alignment.hpp"

#include <utility>

#include "backends/lower/statement_queries.hpp"
#include "backends/lower/structs/shapes.hpp"
#include "frontend/program/operators.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::Builtin;
using sema::ExpressionKind;
using sema::Operator;
using sema::TypeKind;
using Role = sema::Variable::Role;

// Each round lowers the whole program, and a chain of copies from one odd pointer to the next can take a round for each
// link. After this many nothing is guessed any more, and every wide access through a pointer goes a byte at a time.
constexpr int kMostRounds = 6;

bool isZero(const sema::Expression& value) { return value.is(ExpressionKind::Integer) && value.integer == 0; }

// Whether the expression makes a new pointer. One that is loaded, or returned by a compiled sub, was checked when it
// was stored or returned. `min`, `max` and an `if` expression only pick one of their operands, each of which is
// reported by itself. No unary operator takes a pointer, and what `pop` gives becomes one only by a Convert.
bool makesNewValue(const sema::Expression& value) {
    switch (value.kind) {
        case ExpressionKind::Integer:
        case ExpressionKind::AddressOf:
        case ExpressionKind::SymbolAddress:
        case ExpressionKind::Convert:
        case ExpressionKind::Binary: return true;
        default: return false;
    }
}

}  // namespace

// ---- Guesses

bool Alignment::guess(Subject subject) {
    if (!isGuessing || refuted.contains(subject)) return false;
    reliedOn.insert(subject);
    return true;
}

// A guess that is refuted before any code relies on it costs no further round.
void Alignment::refute(Subject subject) {
    if (refuted.insert(subject).second && reliedOn.contains(subject)) wasWrong = true;
}

// A value of this type may get arbitrary bytes, so every pointer that it is or holds may be odd.
void Alignment::refutePointersIn(const sema::Type& holder) {
    if (holder.is(TypeKind::Pointer)) return refute(&holder);
    if (holder.isAnyArray()) return refutePointersIn(*holder.element);
    if (!holder.is(TypeKind::Struct) || !refutedStructs.insert(&holder).second) return;
    for (const sema::Field& field : holder.symbol->as<sema::Struct>().fields) refutePointersIn(*field.type);
}

bool Alignment::needsAnotherRound() {
    // A buffer may be tainted anywhere in the program, so this is known only now.
    for (const sema::Type* type : overlays.unreliableTypes()) refutePointersIn(*type);

    reliedOn.clear();
    ++rounds;
    if (rounds == kMostRounds) isGuessing = false;
    return std::exchange(wasWrong, false);
}

// ---- What is even, given the guesses

// For a pointer or an array parameter. One to single bytes is odd as often as not.
bool Alignment::isEvenType(const sema::Type& pointer) { return sema::sizeOf(*pointer.element) != 1 && guess(&pointer); }

bool Alignment::isEvenVariable(const sema::Variable& variable) {
    if (!isHolder(variable)) return false;
    const bool startsEven = variable.data.empty() || isEven(*variable.data.front());
    return startsEven && guess(&variable);
}

// The right operand is asked first. It is often a constant, and if that decides, no guess about the left is relied on.
bool Alignment::isEvenBinary(const sema::Expression& value) {
    const sema::Expression& left = *value.operands[0];
    const sema::Expression& right = *value.operands[1];
    switch (value.op) {
        case Operator::Add:
        case Operator::Subtract: return isEven(right) && isEven(left);
        case Operator::Multiply:
        case Operator::BitAnd: return isEven(right) || isEven(left);
        case Operator::ShiftLeft: return right.is(ExpressionKind::Integer) && right.integer != 0;
        default: return false;
    }
}

bool Alignment::isEven(const sema::Expression& value) {
    switch (value.kind) {
        case ExpressionKind::Integer: return value.integer % 2 == 0;
        case ExpressionKind::AddressOf: return isEvenPlace(*value.operands[0]);
        case ExpressionKind::Binary: return isEvenBinary(value);
        case ExpressionKind::Convert: {
            const sema::Expression& operand = *value.operands[0];
            const bool keepsLowestBit =
                !operand.type->base()->is(TypeKind::Float) && !value.type->base()->is(TypeKind::Bool);
            return keepsLowestBit && isEven(operand);
        }
        default: break;
    }

    // The value is loaded or returned from somewhere, so only a guess can tell.
    if (value.type->is(TypeKind::Pointer)) return isEvenType(*value.type);
    return value.is(ExpressionKind::Variable) && isEvenVariable(value.symbol->as<sema::Variable>());
}

bool Alignment::isEvenPlace(const sema::Expression& place) {
    const sema::Expressions& operands = place.operands;
    const auto isEvenStep = [&](const sema::Expression& position) {
        return sema::sizeOf(*operands[0]->type->element) % 2 == 0 || isEven(position);
    };
    if (place.is(ExpressionKind::Slice)) {
        if (operands.size() > 1 && !isEvenStep(*operands[1])) return false;
        return operands[0]->type->isAnyArray() ? isEvenPlace(*operands[0]) : isEven(*operands[0]);
    }

    // A value that is no place lies in a temporary, or in a part of one.
    if (!place.isPlace()) return false;
    if (place.is(ExpressionKind::Field))
        return fieldsOf(*operands[0]->type)[place.integer].offset % 2 == 0 && isEvenPlace(*operands[0]);

    // An address is even if its offset is, and then its start.
    if (place.is(ExpressionKind::Element)) {
        // A split array keeps the two bytes of an element apart, so no word lies there.
        return !operands[0]->type->isSplit() && isEvenStep(*operands[1]) && isEvenPlace(*operands[0]);
    }
    if (place.is(ExpressionKind::Indirect)) {
        if (place.integer % 2 != 0) return false;  // a field's offset
        const bool isSubscriptEven = operands.size() == 1 || place.stride % 2 == 0 || isEven(*operands[1]);
        return isSubscriptEven && isEven(*operands[0]);
    }

    // What is left is a variable: an array parameter, a memory-mapped one, or one that the layout places.
    if (place.type->is(TypeKind::Slice)) return isEvenType(*place.type);
    const auto& variable = place.symbol->as<sema::Variable>();
    return variable.role == Role::Mapped ? isEven(*variable.address) : !mayBeOdd(*variable.type);
}

// ---- Values that are made under their type

void Alignment::noteValue(const sema::Expression& value) {
    if (!isGuessing) return;
    noteRetypingsIn(value);
    overlays.noteValue(value);

    // An array that is passed to an array parameter.
    if (value.is(ExpressionKind::Slice) && !isEvenPlace(value)) refute(value.type);

    if (makesNewValue(value) && value.type->is(TypeKind::Pointer) && !isEven(value)) refute(value.type);
}

void Alignment::noteStore(const sema::Symbol& symbol, const sema::Expression& value) {
    const auto& variable = symbol.as<sema::Variable>();
    if (!isGuessing || !isHolder(variable)) return;
    overlays.noteAssignment(variable, value);

    // `address += step` stays even if the step is. Its left operand is Previous, the target's old value, which is even
    // by the very guess that is being checked.
    const bool advances = value.is(ExpressionKind::Binary) && sema::isAdditive(value.op) &&
                          value.operands[0]->is(ExpressionKind::Previous);
    if (!isEven(advances ? *value.operands[1] : value)) refute(&variable);
}

void Alignment::noteUnknownStore(const sema::Symbol& symbol) {
    const auto& variable = symbol.as<sema::Variable>();
    if (!isGuessing || !isHolder(variable)) return;
    refute(&variable);
    overlays.taint(variable);
}

void Alignment::noteExposed(const sema::Variable& variable) {
    if (!isGuessing) return;
    refute(&variable);
    refutePointersIn(*variable.type);
    overlays.taint(variable);
    if (variable.role == Role::Mapped) overlays.taintAddressesIn(*variable.address);
}

// ---- Pointers that are written without their type

// The address `source` is given the type `type`. Memory that is seen under two types may get, under the one, bytes that
// the other takes for a pointer.
void Alignment::noteRetyping(const sema::Expression& source, const sema::Type& type) {
    // What the memory is before and after; null where the address is untyped.
    const sema::Type* from = source.type->is(TypeKind::Pointer) ? source.type->element : nullptr;
    if (source.is(ExpressionKind::AddressOf)) from = source.operands[0]->type;
    const sema::Type* to = type.is(TypeKind::Pointer) ? type.element : nullptr;

    // An array seen as its elements gets no new type, and a test for null is no access at all. But what is stored
    // through such a pointer is raw bytes to any struct that lies over the same variable.
    const bool isFirstElement = from != nullptr && from->isAnyArray() && from->element == to;
    if (isFirstElement || from == to || type.base()->is(TypeKind::Bool)) {
        if (to != nullptr && source.is(ExpressionKind::AddressOf)) overlays.taintAddressesIn(source);
        return;
    }

    // The old contents can now be written under the new type.
    if (from != nullptr) refutePointersIn(*from);

    // The new type's pointers are whatever the memory holds. Laying structs over empty memory is how programs usually
    // make them, so that alone refutes nothing, provided that it is known which memory it is.
    if (to != nullptr && !overlays.noteOverlay(source, *to)) refutePointersIn(*to);
}

void Alignment::noteRetypingsIn(const sema::Expression& value) {
    // `&x` is a retyping too: from the type of `x` to whatever the address is said to point to, often nothing.
    if (value.is(ExpressionKind::AddressOf)) noteRetyping(value, *value.type);
    if (value.is(ExpressionKind::Convert)) noteRetyping(*value.operands[0], *value.type);

    // A number that is cast to a pointer has been folded. Nothing is known of the memory there.
    const bool isFixedAddress = value.is(ExpressionKind::Integer) && value.type->is(TypeKind::Pointer);
    if (isFixedAddress && !isZero(value)) refutePointersIn(*value.type->element);

    // The operands of a binary operator are not reported by themselves. Those of `==` and `!=` are skipped, since the
    // untyped address in `node == &last` gives no access to `last`. The same holds for `<` and its kin, where looking
    // is merely conservative.
    if (!value.is(ExpressionKind::Binary) || sema::isEquality(value.op)) return;
    for (const sema::Expression* operand : value.operands) noteRetypingsIn(*operand);
}

void Alignment::noteDereference(const sema::Expression& address) {
    if (!isGuessing) return;
    if (address.type->is(TypeKind::Pointer))
        noteRetypingsIn(address);
    else
        overlays.noteTransient(address);
}

// Zeros can only make a pointer even.
void Alignment::noteIndirectStore(const sema::Expression& place, const sema::Expression& value) {
    if (!isZero(value)) noteUnknownWrite(place);
}

// A store through a typed pointer respects its type, so only one to an element or to an untyped address is raw.
void Alignment::noteUnknownWrite(const sema::Expression& place) {
    if (!isGuessing || place.is(ExpressionKind::Variable)) return;
    const sema::Expression& address = *place.operands[0];
    if (address.type->is(TypeKind::Pointer)) return;

    overlays.taintPlace(place);
    noteRetypingsIn(address);
}

void Alignment::noteBuiltin(const sema::Expression& call) {
    const sema::Expression& first = *call.operands.front();
    const sema::Expression& last = *call.operands.back();
    switch (call.builtin) {
        // `pokemon(address, byte)` is a poke that also gives the old byte. The other pokes are no builtins in the
        // checked tree, but assignments to an Indirect, and come to noteIndirectStore.
        case Builtin::Pokemon: noteRetypingsIn(first); return overlays.taintAddressesIn(first);

        // These change some of the bits of their first operand.
        case Builtin::SetLsb:
        case Builtin::SetMsb:
        case Builtin::Rol:
        case Builtin::Ror:
        case Builtin::Rol2:
        case Builtin::Ror2: noteUnknownWrite(first); return refutePointersIn(*first.type);

        // `swap` takes any two places of one size.
        case Builtin::Swap:
            noteUnknownWrite(first);
            noteUnknownWrite(last);
            if (first.type == last.type) return;
            refutePointersIn(*first.type);
            return refutePointersIn(*last.type);
        default: return;
    }
}

void Alignment::noteCall(const sema::Expression& call) {
    if (!isGuessing) return;
    if (call.is(ExpressionKind::Builtin)) {
        if (!call.operands.empty()) noteBuiltin(call);
        return;
    }

    // Machine code may return any pointer. A Plain sub is a compiled one; the other forms are asmsub and extsub.
    const sema::Sub* callee = calledSub(call);
    if (callee != nullptr && callee->form != sema::Sub::Form::Plain)
        for (const sema::SubResult& result : callee->results) refutePointersIn(*result.type);

    // A callee may write anything at an untyped address, so that escapes like any other value. The exception is
    // clearing memory with sys.memset or its kin, which makes only null pointers.
    const bool isMemorySet =
        call.symbol->isLibrary && call.symbol->name.starts_with(library::memberPart(library::kMemorySet));
    if (isMemorySet && !call.operands.empty() && isZero(*call.operands.back()))
        overlays.noteTransient(*call.operands.front());
}

}  // namespace poly8::lower
