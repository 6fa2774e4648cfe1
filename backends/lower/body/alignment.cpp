// Guesses which pointers are even on the 68000, and collects the evidence against each guess. alignment.hpp has the
// idea.
//
// The analysis is flow-insensitive and works on the checked tree: one odd value of a type, anywhere, refutes the guess
// for the whole type. Refutations only accumulate, so the rounds come to an end.
//
// A needless refutation only makes accesses slower. A missed one makes the CPU trap. The check of the values that
// expressions make is exact or errs towards odd. The search for pointers whose bytes are overwritten is a heuristic,
// which nothing in the language backs. It knows a buffer only by a variable, and these are its known holes:
//
//   - A raw write to a buffer, or a struct laid over one, whose address is a number or the result of a call.
//   - A buffer that goes by two names, because its address came through a parameter or a typed pointer, was the second
//     that a variable held, or is the right operand of a sum.
//   - Two types of struct that are laid over the same bytes of an untyped buffer.
//   - The initial values of a buffer, unless the struct is laid over a bare `&buffer`.
//
// One kind of value is not checked either: a typed pointer among several results of an asmsub or an extsub.
//
// Terms: a *place* is an expression that denotes memory. An Element is `array[i]`; an Indirect is memory at an address,
// such as `p.field` or `@(p)`; a Slice is an array parameter or the argument for one. A *raw write* stores bytes
// without regard for the types that lie there. Types are interned, so their addresses identify them.
#include "backends/lower/body/alignment.hpp"

#include <utility>

#include "backends/lower/statement_queries.hpp"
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

// On the 68000 a program keeps an untyped address in a `pointer` or in a `long`.
bool isUntypedAddress(const sema::Type& type) { return type.is(TypeKind::Address) || type.is(TypeKind::Long); }

bool isZero(const sema::Expression& value) { return value.is(ExpressionKind::Integer) && value.integer == 0; }

// The variable in `&variable`; null for any other expression.
sema::Symbol* variableAddressedBy(const sema::Expression& value) {
    const bool isSuch = value.is(ExpressionKind::AddressOf) && value.operands[0]->is(ExpressionKind::Variable);
    return isSuch ? value.operands[0]->symbol : nullptr;
}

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
    reliedOn.clear();
    ++rounds;
    if (rounds == kMostRounds) isGuessing = false;
    return std::exchange(wasWrong, false);
}

// ---- What is even, given the guesses

// For a pointer or an array parameter. One to single bytes is odd as often as not.
bool Alignment::isEvenType(const sema::Type& pointer) { return sema::sizeOf(*pointer.element) != 1 && guess(&pointer); }

// Only the stores to an ordinary variable are all reported. A parameter gets its values from calls, a memory-mapped
// variable from anywhere, and one that is @shared from assembly.
bool Alignment::isEvenVariable(const sema::Variable& variable) {
    if (!isUntypedAddress(*variable.type) || variable.role != Role::Declared || variable.isShared) return false;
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
    if (place.is(ExpressionKind::Slice)) return isEvenPlace(*operands[0]);

    // An address is even if its offset is, and then its start.
    if (place.is(ExpressionKind::Element)) {
        const sema::Type& array = *operands[0]->type;

        // A split array keeps the two bytes of an element apart, so no word lies there. An element is always a scalar,
        // never a struct, so scalarSize is the stride.
        if (array.isSplit) return false;
        const bool isOffsetEven = array.element->scalarSize % 2 == 0 || isEven(*operands[1]);
        return isOffsetEven && isEvenPlace(*operands[0]);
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

    // An array that is passed to an array parameter.
    if (value.is(ExpressionKind::Slice) && !isEvenPlace(value)) refute(value.type);

    // Machine code may return any pointer. A Plain sub is a compiled one; the other forms are asmsub and extsub.
    const sema::Sub* callee = calledSub(value);
    if (callee != nullptr && callee->form != sema::Sub::Form::Plain) refutePointersIn(*value.type);

    if (makesNewValue(value) && value.type->is(TypeKind::Pointer) && !isEven(value)) refute(value.type);
}

void Alignment::noteStore(const sema::Symbol& symbol, const sema::Expression& value) {
    const auto& variable = symbol.as<sema::Variable>();
    if (!isGuessing || !isUntypedAddress(*variable.type)) return;

    // Only the first buffer is recorded. After `p = &a` and `p = &b`, a raw write through `p` is charged to `a` alone,
    // which is a known hole.
    if (const sema::Symbol* buffer = bufferOf(value)) bufferHeldBy.emplace(&variable, buffer);

    // `address += step` stays even if the step is. Its left operand is Previous, the target's old value, which is even
    // by the very guess that is being checked.
    const bool advances = value.is(ExpressionKind::Binary) && sema::isAdditive(value.op) &&
                          value.operands[0]->is(ExpressionKind::Previous);
    if (!isEven(advances ? *value.operands[1] : value)) refute(&variable);
}

void Alignment::noteUnknownStore(const sema::Symbol& symbol) {
    const auto& variable = symbol.as<sema::Variable>();
    if (isGuessing && isUntypedAddress(*variable.type)) refute(&variable);
}

void Alignment::noteExposed(const sema::Variable& variable) {
    if (!isGuessing) return;
    refute(&variable);
    refutePointersIn(*variable.type);
}

// ---- Pointers that are written without their type

// The variable that stands for the memory at an address. Null if the address is made from no variable.
const sema::Symbol* Alignment::bufferOf(const sema::Expression& address) const {
    switch (address.kind) {
        // An address is taken to stay in the buffer of its first operand. That is right for `&buffer + n`. It is a
        // known hole that `n + &buffer` gives `n`.
        case ExpressionKind::Convert:
        case ExpressionKind::Binary:
        case ExpressionKind::AddressOf:
        case ExpressionKind::Element: return bufferOf(*address.operands[0]);
        case ExpressionKind::Variable: break;
        default: return nullptr;
    }

    // A variable that was assigned an address, or that starts with one, stands for the buffer there.
    if (const auto held = bufferHeldBy.find(address.symbol); held != bufferHeldBy.end()) return held->second;
    const sema::Expressions& initial = address.symbol->as<sema::Variable>().data;
    const sema::Symbol* initialBuffer = initial.size() == 1 ? variableAddressedBy(*initial.front()) : nullptr;
    return initialBuffer != nullptr ? initialBuffer : address.symbol;
}

// Something stores bytes at the address, with no regard for the structs that lie there.
void Alignment::noteRawWrite(const sema::Expression& address) {
    const sema::Symbol* variable = bufferOf(address);

    // An address that shows no variable is ignored. That is a known hole: the safe answer, to refute every struct that
    // lies over any buffer, would also be given for each write to a device.
    if (variable == nullptr) return;

    Buffer& buffer = buffers[variable];
    buffer.isWrittenRaw = true;
    for (const sema::Type* type : buffer.types) refutePointersIn(*type);
}

// The address `source` is given the type `type`. Memory that is seen under two types may get, under the one, bytes that
// the other takes for a pointer.
void Alignment::noteRetyping(const sema::Expression& source, const sema::Type& type) {
    // What the memory is before and after; null where the address is untyped.
    const sema::Type* from = source.type->is(TypeKind::Pointer) ? source.type->element : nullptr;
    if (source.is(ExpressionKind::AddressOf)) from = source.operands[0]->type;
    const sema::Type* to = type.is(TypeKind::Pointer) ? type.element : nullptr;

    // An array seen as its elements is no new view, and a test for null is none at all.
    const bool isFirstElement = from != nullptr && from->isAnyArray() && from->element == to;
    if (isFirstElement || from == to || type.base()->is(TypeKind::Bool)) return;

    // The old contents can now be written under the new type.
    if (from != nullptr) refutePointersIn(*from);

    // An untyped result holds no pointers. Memory at a plain number has no variable to go by, and is not followed.
    if (to == nullptr || source.is(ExpressionKind::Integer)) return;

    // The new type's pointers are whatever the memory holds. A raw write to the buffer may come before this or after.
    if (const sema::Symbol* variable = bufferOf(source)) {
        Buffer& buffer = buffers[variable];
        buffer.types.insert(to);
        if (buffer.isWrittenRaw) refutePointersIn(*to);
    }

    // Laying structs over empty memory is how programs usually make them, so that alone refutes nothing. Memory with
    // initial values, at a label, or that had another type already holds bytes that we know nothing of.
    const sema::Symbol* addressed = variableAddressedBy(source);
    const bool hasInitialValues = addressed != nullptr && !addressed->as<sema::Variable>().data.empty();
    const bool hasContents =
        hasInitialValues || source.is(ExpressionKind::SymbolAddress) || source.type->is(TypeKind::Pointer);
    if (hasContents || pokesOddLongs)
        refutePointersIn(*to);
    else
        laidOverBuffers.insert(to);
}

void Alignment::noteRetypingsIn(const sema::Expression& value) {
    // `&x` is a retyping too: from the type of `x` to whatever the address is said to point to, often nothing.
    if (value.is(ExpressionKind::AddressOf)) noteRetyping(value, *value.type);
    if (value.is(ExpressionKind::Convert)) noteRetyping(*value.operands[0], *value.type);

    // The operands of a binary operator are not reported by themselves. Those of `==` and `!=` are skipped, since the
    // untyped address in `node == &last` gives no access to `last`. The same holds for `<` and its kin, where looking
    // is merely conservative.
    if (!value.is(ExpressionKind::Binary) || sema::isEquality(value.op)) return;
    for (const sema::Expression* operand : value.operands) noteRetypingsIn(*operand);
}

void Alignment::noteIndirectStore(const sema::Expression& place, const sema::Expression& value) {
    if (!isGuessing || place.is(ExpressionKind::Variable)) return;
    const sema::Expression& address = *place.operands[0];

    // Zeros can only make a pointer even. A store to a struct's field respects the struct, and a pointer that is stored
    // as one has been through noteValue.
    const bool isThroughStruct = address.type->is(TypeKind::Pointer) && !address.type->element->isScalar();
    const bool storesPointer = place.type->is(TypeKind::Pointer);
    if (!isZero(value) && !isThroughStruct && !storesPointer) noteRawWrite(address);

    // The rest is for pokes, whose address is untyped.
    if (!place.is(ExpressionKind::Indirect) || address.type->is(TypeKind::Pointer)) return;
    noteRetypingsIn(address);

    // noteRawWrite has dealt with a poke of any size into a buffer that is known. A poke of an odd long looks like a
    // pointer being stored by hand, so it counts against every buffer, known or not. That narrower pokes do not is a
    // heuristic: they too can make a pointer odd, but nearly every program has them.
    const bool isPointerSized = place.type->scalarSize == sizeof(uint32_t);
    if (!isPointerSized || storesPointer || isEven(value)) return;
    pokesOddLongs = true;
    for (const sema::Type* type : std::exchange(laidOverBuffers, {})) refutePointersIn(*type);
}

void Alignment::noteBuiltin(const sema::Expression& call) {
    const sema::Type& first = *call.operands.front()->type;
    const sema::Type& last = *call.operands.back()->type;
    switch (call.builtin) {
        // `pokemon(address, byte)` is a poke that also gives the old byte. The other pokes are no builtins in the
        // checked tree, but assignments to an Indirect, and come to noteIndirectStore.
        case Builtin::Pokemon: return noteRawWrite(*call.operands[0]);

        // These change some of the bits of their first operand.
        case Builtin::SetLsb:
        case Builtin::SetMsb:
        case Builtin::Rol:
        case Builtin::Ror:
        case Builtin::Rol2:
        case Builtin::Ror2: return refutePointersIn(first);

        // `swap` takes any two places of one size.
        case Builtin::Swap:
            if (&first == &last) return;
            refutePointersIn(first);
            return refutePointersIn(last);
        default: return;
    }
}

void Alignment::noteCall(const sema::Expression& call) {
    if (!isGuessing || call.operands.empty()) return;
    if (call.is(ExpressionKind::Builtin)) return noteBuiltin(call);

    // Clearing memory with sys.memset or its kin makes only null pointers.
    const bool isMemorySet =
        call.symbol->isLibrary && call.symbol->name.starts_with(library::memberPart(library::kMemorySet));
    if (isMemorySet && isZero(*call.operands.back())) return;

    // Any other callee may write bytes through an address that says nothing of what lies there. Calls that the library
    // makes are not reported, so this stands for all that happens below the callee too.
    for (const sema::Expression* argument : call.operands) {
        const sema::Type& type = *argument->type;
        const bool isBytePointer = type.is(TypeKind::Pointer) && sema::sizeOf(*type.element) == 1;
        if (isUntypedAddress(type) || isBytePointer) noteRawWrite(*argument);
    }
}

}  // namespace poly8::lower
