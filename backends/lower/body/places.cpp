// Lowers *places*, the expressions that denote memory, to the IR's one address form: symbol + offset + base + index.
//
//     count                 [main.count]
//     table[i]              [main.table, index %i]
//     enemy.health          [+3, base %enemy]
//     @(screen + x + 40)    [+40, base %screen, index %x]
//
// Two things are kept wherever the source shows them, since the optimizer could not always find them again. An access
// names its symbol, which promises that it stays inside that symbol and so aliases nothing else. And an index stays a
// byte, which the 6502 adds for free with X or Y.
//
// arrays.cpp has the elements of arrays and the fields of structs. A *split* array holds all its elements' low bytes
// and then all their high bytes.
//
// Terms: an Element is `array[i]`, and an Indirect is memory at an address. A Slice is an array parameter, or the
// argument for one. A memory-mapped variable is a name for an address: its symbol is Fixed if that is a number, and an
// Alias if it lies in another variable. Only an Automatic variable may be taken out of memory by the optimizer. An
// access that is marked Aligned is known to be at an even address, so the 68000 need not split it into bytes.
//
// That a variable index stays inside its array is not proved, but taken as the program's promise. A constant offset is
// checked, and one that leaves the symbol drops its name.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "backends/lower/refusals/constant_offsets.hpp"
#include "backends/lower/statement_queries.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;
using sema::TypeKind;

// Looks through casts that keep every bit, such as that of a pointer to a uword.
const sema::Expression& withoutRetyping(const sema::Expression& expression) {
    if (!expression.is(ExpressionKind::Convert)) return expression;
    const sema::Expression& operand = *expression.operands[0];
    const bool keepsBits =
        !operand.type->is(TypeKind::Float) && operand.type->scalarSize == expression.type->scalarSize;
    return keepsBits ? withoutRetyping(operand) : expression;
}

// Looks through the widening of an unsigned index, since an access zero-extends its index by itself.
const sema::Expression& withoutExtension(const sema::Expression& expression) {
    if (!expression.is(ExpressionKind::Convert)) return expression;
    const sema::Type& from = *expression.operands[0]->type;
    const bool isFromUnsigned = (from.isInteger() || from.is(TypeKind::Enum)) && !from.isSigned;
    const bool widens = from.scalarSize < expression.type->scalarSize && !expression.type->is(TypeKind::Float);
    return isFromUnsigned && widens ? *expression.operands[0] : expression;
}

// The array or struct variable whose own address the expression is, if it is one. `&>words` is not, since it points to
// the middle of a split array.
const sema::Expression* aggregateAt(const sema::Expression& address) {
    if (!address.is(ExpressionKind::AddressOf) || address.op == Operator::MsbAddress) return nullptr;
    const sema::Expression* whole = address.operands[0];
    const bool isAggregate = whole->type->is(TypeKind::Array) || whole->type->is(TypeKind::Struct);
    return whole->is(ExpressionKind::Variable) && isAggregate ? whole : nullptr;
}

}  // namespace

// ---- Variables

ir::Place Body::placeOf(SymbolId symbolId) {
    // With `&uword w = &table + 9` and a table of 10 bytes, `w` reaches past the table's end. So an access to an Alias
    // goes through the address, and does not name the table.
    ir::Symbol& symbol = module[symbolId];
    if (symbol.kind == ir::SymbolKind::Alias) return {.base = address(symbol.target, symbol.value)};

    // A local that another sub uses must stay in memory.
    if (symbol.owner != id) symbol.traits &= ~ir::Automatic;
    return {.symbol = symbolId};
}

Body::Access Body::variableAccess(const Expression& place) {
    const auto& variable = place.symbol->as<sema::Variable>();
    const Arrangement arrangement = lowering.shapes.arrangementOf(variable);
    if (arrangement == Arrangement::Columns) return {.spread = {arrangement, &variable}};
    return {
        .type = lowering.typeOf(*place.type), .place = placeOf(lowering.variable(variable)), .spread = {arrangement}};
}

// Evaluates the address of any place. A value that is none, such as the array in `f().items[i]`, is put in memory.
Body::Access Body::access(const Expression& place, Purpose purpose) {
    const SpanScope at(span, place.span);
    if (place.is(ExpressionKind::Variable)) {
        // Simple reads and assignments use variableAccess. Whoever comes here, such as `swap`, `for` or `&`, may store
        // a value that lowering does not see. Alignment, which tracks the variables that hold only even addresses for
        // the 68000, must then give up on this one.
        lowering.alignment.noteUnknownStore(*place.symbol);
        return variableAccess(place);
    }

    if (!place.isPlace() && !place.is(ExpressionKind::Element)) return spill(datum(place));
    if (place.is(ExpressionKind::Field))
        return field(access(*place.operands[0], purpose), *place.operands[0]->type, place.integer);

    const size_t sumsBefore = routine.sourceSums.size();
    Access result{lowering.typeOf(*place.type)};
    if (place.is(ExpressionKind::Indirect)) {
        result.place = indirect(place, purpose);
    } else {
        const Array whole = array(*place.operands[0], purpose);
        const ValueId position = value(withoutExtension(*place.operands[1]));
        if (purpose == Purpose::Access && checks()) checkBounds(position, whole);
        result = element(whole, position);
    }

    // The sums in an address are binary even while the program's others are decimal (flags/decimal_mode.hpp), so they
    // are taken off the list of those to convert.
    routine.sourceSums.resize(sumsBefore);
    return result;
}

// Whether the address is known to be even. The 68000 can then read a word there with one instruction.
bool Body::isEven(const ir::Place& place) const {
    if ((place.flags & ir::Aligned) != 0) return true;

    // Nothing is known here of a base or an index. Without those and without a symbol, the offset is the whole address.
    if (place.base != ValueId::None || place.index != ValueId::None || place.offset % 2 != 0) return false;
    if (place.symbol == SymbolId::None) return true;

    const ir::Symbol& symbol = module[place.symbol];

    // A variable's alignment is 1 unless the machine or the program asks for more.
    return (symbol.kind == ir::SymbolKind::Fixed ? symbol.value : symbol.alignment) % 2 == 0;
}

// Adds position * stride to the address. The product must fit the position's type.
void Body::addIndex(ir::Place& place, ValueId position, uint32_t stride) {
    const Type pointer = module.pointerType();
    const bool isNarrow = ir::bitsOf(typeOf(position)) < ir::bitsOf(pointer);
    if (function.isConstant(position)) {
        // Addresses wrap, so a pointer-sized $ffff is the offset -1. A narrower index is unsigned.
        const uint64_t bytes = function.constantOf(position) * stride;
        place.offset += isNarrow ? static_cast<int64_t>(bytes) : ir::signedValue(pointer, bytes);
        return;
    }

    // An access zero-extends a narrow index by itself, but takes none that is wider than a pointer.
    if (!isNarrow) position = resizeUnsigned(position, pointer);
    if (stride != 1) position = binary(Op::Mul, position, constantLike(position, stride));

    // An address has only one index. Of two, the narrower stays the index, and the other joins the base.
    if (place.index != ValueId::None) {
        if (ir::bitsOf(typeOf(position)) > ir::bitsOf(typeOf(place.index))) std::swap(position, place.index);
        const ValueId widened = resizeUnsigned(place.index, pointer);
        place.base = place.base == ValueId::None ? widened : binary(Op::Add, place.base, widened);
    }
    place.index = position;
}

// ---- Pointers

// The memory at an address, with the address taken apart as far as its form allows.
ir::Place Body::pointee(const Expression& given) {
    const Type pointer = module.pointerType();
    const Expression& target = withoutRetyping(given);

    // A sum of another width wraps at that width, so it cannot be spread over the parts of an address.
    if (target.type->scalarSize != module.machine.pointerSize)
        return {.base = resize(value(target), pointer, target.type->isSigned)};

    // @($d020)  ->  [+$d020]
    if (target.is(ExpressionKind::Integer))
        return {.offset = target.integer & static_cast<int64_t>(ir::maskOf(pointer))};

    // @(&table)  ->  [table]. A scalar is left out, since `@(&count + 1)` reads a part of it. It goes through an
    // Address instruction instead, which tells the optimizer that the scalar must stay in memory.
    if (const Expression* whole = aggregateAt(target)) {
        const ir::Place start = access(*whole).place;
        if (whole->type->is(TypeKind::Struct)) lowering.staysWhole.insert(start.symbol);
        return start;
    }

    // @(p + i)  ->  the place of p, with the index i;  @(p - 4)  ->  the same, with the offset -4
    const bool isBinary = target.is(ExpressionKind::Binary);
    const bool adds = isBinary && target.op == Operator::Add;
    const bool subtractsConstant =
        isBinary && target.op == Operator::Subtract && target.operands[1]->is(ExpressionKind::Integer);
    if (!adds && !subtractsConstant) return {.base = value(target)};

    ir::Place place = pointee(*target.operands[0]);
    const Expression& term = *target.operands[1];
    addIndex(place, adds ? value(withoutExtension(withoutRetyping(term))) : constant(pointer, -term.integer));
    return place;
}

// `@(p)`, `p^^`, `p.field` and `p[i]`: the memory at a pointer, plus a field's offset, plus perhaps a scaled subscript.
ir::Place Body::indirect(const Expression& expression, Purpose purpose) {
    const Expression& pointer = *expression.operands[0];
    if (purpose == Purpose::Access) refuseBadOffset(lowering, expression);
    lowering.alignment.noteDereference(pointer);

    // Only a typed pointer can be null by mistake; an untyped address of 0 is the first byte of memory. A static one is
    // a constant or a symbol's address, and so is what the programmer meant. The check needs the pointer as one value,
    // so it is not taken apart.
    const bool checksNull =
        purpose == Purpose::Access && checks() && pointer.type->is(TypeKind::Pointer) && !sema::isStatic(pointer);
    ir::Place place;
    if (checksNull) {
        place.base = value(pointer);
        require(binary(Op::Ne, place.base, constant(module.pointerType(), 0)), ir::TrapKind::NullPointer);
    } else {
        place = pointee(pointer);
    }

    place.offset += expression.integer;
    if (expression.operands.size() > 1)
        addSubscript(place, withoutExtension(*expression.operands[1]), expression.stride);

    if (place.symbol != SymbolId::None) {
        // An access that names a symbol must stay inside it. This one goes through the symbol's address instead.
        const bool isOutside =
            place.offset < 0 || place.offset + sema::sizeOf(*expression.type) > module[place.symbol].size;
        if (isOutside) {
            const ValueId first = address(place.symbol);
            place.symbol = SymbolId::None;
            place.base = place.base == ValueId::None ? first : binary(Op::Add, first, place.base);
        }
    } else if (place.base == ValueId::None) {
        // The offset is an absolute address, which is never negative.
        place.offset &= static_cast<int64_t>(ir::maskOf(module.pointerType()));
    }

    if (place.symbol == SymbolId::None && pointer.type->is(TypeKind::Pointer)) place.flags |= ir::NonNull;

    // Asking Alignment makes lowering depend on its guess, so that is not done for a byte, which needs none.
    const bool isWide = expression.type->scalarSize != 1;
    if (isEven(place) || (isWide && lowering.alignment.isEvenPlace(expression))) place.flags |= ir::Aligned;
    return place;
}

// Unlike an array's index, a pointer's subscript may be negative, and nothing bounds its product with the stride. So
// only an unsigned subscript of bytes can stay narrow.
void Body::addSubscript(ir::Place& place, const Expression& subscript, uint32_t stride) {
    ValueId position = value(subscript);

    // A constant is made pointer-sized, so that addIndex reads a negative one as negative.
    if (subscript.is(ExpressionKind::Integer))
        position = constant(module.pointerType(), subscript.integer);
    else if (subscript.type->isSigned || stride != 1)
        position = resize(position, module.pointerType(), subscript.type->isSigned);
    addIndex(place, position, stride);
}

// ---- Addresses as values

// Adds up the parts of an address.
ValueId Body::addressOf(const ir::Place& place) {
    const Type pointer = module.pointerType();
    ValueId sum = place.base;
    const auto add = [&](ValueId term) { sum = sum == ValueId::None ? term : binary(Op::Add, sum, term); };

    // A Fixed symbol's address is a number, which the optimizer can fold.
    if (place.symbol != SymbolId::None && module[place.symbol].kind == ir::SymbolKind::Fixed)
        add(constant(pointer, module[place.symbol].value + place.offset));
    else if (place.symbol != SymbolId::None)
        add(address(place.symbol, place.offset));
    else if (place.offset != 0 || sum == ValueId::None)
        add(constant(pointer, place.offset));

    if (place.index != ValueId::None) add(resizeUnsigned(place.index, pointer));
    return sum;
}

// `&x`, and `&<x` and `&>x` for the halves of a split array.
ValueId Body::addressOf(const Expression& expression) {
    const Expression& place = *expression.operands[0];

    // An array goes by its first element, which also finds an array parameter's storage and a split array's high bytes.
    Access target;
    if (place.type->isAnyArray()) {
        const Array whole = array(place, Purpose::AddressOnly);
        target = element(whole, constant(Type::I8, 0));
    } else {
        target = access(place, Purpose::AddressOnly);
    }
    if (sema::rootOf(place).type->is(TypeKind::Struct)) lowering.staysWhole.insert(target.place.symbol);
    if (!addressesForRefs.contains(&expression)) lowering.addressedBySource.insert(target.place.symbol);

    const bool wantsHighBytes = expression.op == Operator::MsbAddress && !target.upperBytes.empty();
    return addressOf(wantsHighBytes ? target.upperBytes[0] : target.place);
}

// ---- Reading and writing

// Byte 0 is the least significant.
Body::Access Body::byteOf(const Access& whole, uint32_t number) const {
    if (!whole.upperBytes.empty()) return {Type::I8, number == 0 ? whole.place : whole.upperBytes[number - 1]};

    Access part{Type::I8, whole.place};
    part.place.offset += module.machine.bigEndian() ? module.sizeOf(whole.type) - 1 - number : number;

    // The byte may be at an odd offset from the whole.
    part.place.flags &= ~ir::Aligned;
    return part;
}

ValueId Body::read(const Access& from) {
    if (from.upperBytes.empty()) return load(from.type, from.place);

    const auto wordAt = [&](const ir::Place& low, const ir::Place& high) {
        const ValueId first = load(Type::I8, low);
        return binary(Op::Concat, first, load(Type::I8, high));
    };
    const ValueId low = wordAt(from.place, from.upperBytes[0]);
    return from.type == Type::I16 ? low : binary(Op::Concat, low, wordAt(from.upperBytes[1], from.upperBytes[2]));
}

// `lsb(x)` or `msb(x)`: `number` is 0 or that of the highest byte.
ValueId Body::readByte(const Expression& expression, uint32_t number) {
    // Reading a device's register may change it, so of memory that may be one, only that byte is read. An ordinary
    // variable is read whole, so that the optimizer can take it out of memory.
    if (expression.isPlace() && ordinaryVariableOf(expression) == nullptr)
        return read(byteOf(access(expression), number));

    // The highest byte is the upper half of the upper half.
    ValueId part = value(expression);
    while (number != 0 && typeOf(part) != Type::I8)
        part = emit(Op::High, typeOf(part) == Type::I32 ? Type::I16 : Type::I8, {part});
    return resizeUnsigned(part, Type::I8);
}

void Body::write(const Access& to, ValueId stored) {
    if (to.upperBytes.empty()) {
        store(to.place, stored);
        return;
    }

    const auto storeWord = [&](const ir::Place& low, const ir::Place& high, ValueId word) {
        store(low, emit(Op::Trunc, Type::I8, {word}));
        store(high, emit(Op::High, Type::I8, {word}));
    };
    storeWord(to.place, to.upperBytes[0], resizeUnsigned(stored, Type::I16));
    if (to.type == Type::I32) storeWord(to.upperBytes[1], to.upperBytes[2], emit(Op::High, Type::I16, {stored}));
}

}  // namespace poly8::lower
