// Addresses. An access names its symbol wherever the source does, and an index stays a byte wherever it can.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "backends/lower/refusals/extents.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;

constexpr uint32_t kByteValues = 1U << 8;
constexpr uint32_t kWordValues = 1U << 16;

const sema::Expression& withoutRetyping(const sema::Expression& expression) {
    const bool retypes = expression.is(ExpressionKind::Convert) &&
                         !expression.operands[0]->type->is(sema::TypeKind::Float) &&
                         expression.operands[0]->type->scalarSize == expression.type->scalarSize;
    return retypes ? withoutRetyping(*expression.operands[0]) : expression;
}

// The access extends its index by itself.
const sema::Expression& withoutExtension(const sema::Expression& expression) {
    if (!expression.is(ExpressionKind::Convert)) return expression;
    const sema::Type& from = *expression.operands[0]->type;
    const bool extends = from.isInteger() && !from.isSigned && from.scalarSize < expression.type->scalarSize &&
                         !expression.type->is(sema::TypeKind::Float);
    return extends ? *expression.operands[0] : expression;
}

}  // namespace

ir::Place Body::placeOf(SymbolId symbolId) {
    ir::Symbol& symbol = module[symbolId];
    if (symbol.kind == ir::SymbolKind::Alias) return {.base = address(symbol.target, symbol.value)};
    if (symbol.owner != id) symbol.traits &= ~ir::Automatic;
    return {.symbol = symbolId};
}

Body::Access Body::variableAccess(const Expression& place) {
    return {lowering.typeOf(*place.type), placeOf(lowering.variable(place.symbol->as<sema::Variable>()))};
}

Body::Access Body::access(const Expression& place, bool isChecked) {
    const At at(span, place.span);
    const Type type = lowering.typeOf(*place.type);
    if (place.is(ExpressionKind::Variable)) {
        lowering.alignment.noteStore(*place.symbol);
        return variableAccess(place);
    }

    const size_t sums = routine.flags.sums.size();
    Access result{type};
    if (place.is(ExpressionKind::Indirect)) {
        result.place = indirect(place, isChecked);
    } else {
        const Array whole = array(*place.operands[0], isChecked);
        const ValueId position = value(withoutExtension(*place.operands[1]));
        if (isChecked && checks()) checkBounds(position, whole);
        result = element(whole, position);
    }
    routine.flags.sums.resize(sums);  // an index is binary in decimal mode too
    return result;
}

Body::Array Body::array(const Expression& place, bool isChecked) {
    if (place.is(ExpressionKind::Slice)) return array(*place.operands[0], isChecked);
    const sema::Type& type = *place.type;
    if (!type.is(sema::TypeKind::Slice))
        return {&type, access(place, isChecked).place,
                constant(type.length < kWordValues ? Type::I16 : Type::I32, type.length)};
    const auto& slice = place.symbol->as<sema::Variable>();
    const ValueId first = load(module.pointerType(), placeOf(lowering.variable(slice)));
    const uint8_t flags = lowering.alignment.isEvenPlace(place) ? ir::Aligned : 0;
    return {&type, {.base = first, .flags = flags}, load(Type::I16, placeOf(lowering.lengthOf(slice)))};
}

// The length in the narrowest type that can count the elements, where 256 is 0.
ValueId Body::countOf(const Array& whole) {
    const bool isShort = whole.type->is(sema::TypeKind::Array) && whole.type->length <= kByteValues;
    return isShort ? constant(Type::I8, whole.type->length) : whole.length;
}

bool Body::isEven(const ir::Place& place) const {
    if ((place.flags & ir::Aligned) != 0) return true;
    if (place.base != ValueId::None || place.index != ValueId::None || place.offset % 2 != 0) return false;
    if (place.symbol == SymbolId::None) return true;
    const ir::Symbol& symbol = module[place.symbol];
    return (symbol.kind == ir::SymbolKind::Fixed ? symbol.value : symbol.alignment) % 2 == 0;
}

Body::Access Body::element(const Array& whole, ValueId position) {
    const sema::Type& type = *whole.type;
    const bool isSlice = type.is(sema::TypeKind::Slice);
    Access result{lowering.typeOf(*type.element), whole.start};
    if (type.isSplit) {
        result.high = whole.start;
        if (isSlice) {
            result.high->base = binary(Op::Add, whole.start.base, whole.length);
        } else {
            result.high->offset += type.length;
        }
        if (isSlice || whole.start.symbol != SymbolId::None) {
            result.place.flags |= ir::LowLane;
            result.high->flags |= ir::HighLane;
        }
        addIndex(result.place, position);
        addIndex(*result.high, position);
        return result;
    }
    const uint32_t stride = type.element->scalarSize;
    const ir::Place& first = whole.start;
    if (stride % 2 == 0 && isEven(first))
        result.place.flags |= ir::Aligned;
    else
        result.place.flags &= ~ir::Aligned;
    if (stride != 1 && !function.isConstant(position)) {
        const uint32_t bytes = isSlice ? UINT32_MAX : type.length * stride;
        const Type scaled = bytes <= kByteValues ? Type::I8 : bytes <= kWordValues ? Type::I16 : module.pointerType();
        position = resize(position, std::max(scaled, typeOf(position)), false);
    }
    addIndex(result.place, position, stride);
    return result;
}

// The product of the position and the stride must fit the position's type.
void Body::addIndex(ir::Place& place, ValueId position, uint32_t stride) {
    const Type pointer = module.pointerType();
    if (function.isConstant(position)) {
        const uint64_t bytes = function.constantOf(position) * stride;
        place.offset += typeOf(position) >= pointer ? ir::signedValue(pointer, bytes) : static_cast<int64_t>(bytes);
        return;
    }
    if (typeOf(position) > pointer) position = resize(position, pointer, false);
    if (stride != 1) position = binary(Op::Mul, position, like(position, stride));
    if (place.index != ValueId::None) {
        if (typeOf(position) > typeOf(place.index)) std::swap(position, place.index);
        const ValueId wide = resize(place.index, pointer, false);
        place.base = place.base == ValueId::None ? wide : binary(Op::Add, place.base, wide);
    }
    place.index = position;
}

ir::Place Body::pointee(const Expression& given) {
    const Expression& target = withoutRetyping(given);
    if (target.type->scalarSize != module.machine.pointerSize)
        return {.base = resize(value(target), module.pointerType(), target.type->isSigned)};
    if (target.is(ExpressionKind::Integer))
        return {.offset = target.integer & static_cast<int64_t>(ir::maskOf(module.pointerType()))};
    if (target.is(ExpressionKind::AddressOf) && target.operands[0]->is(ExpressionKind::Variable) &&
        target.op != Operator::MsbAddress) {
        const Expression& whole = *target.operands[0];
        if (whole.type->is(sema::TypeKind::Array) || whole.type->is(sema::TypeKind::Struct)) return access(whole).place;
    }
    const bool subtractsConstant = target.op == Operator::Subtract && target.operands[1]->is(ExpressionKind::Integer);
    if (!target.is(ExpressionKind::Binary) || (target.op != Operator::Add && !subtractsConstant))
        return {.base = value(target)};
    ir::Place place = pointee(*target.operands[0]);
    addIndex(place, subtractsConstant ? constant(module.pointerType(), -target.operands[1]->integer)
                                      : value(withoutExtension(withoutRetyping(*target.operands[1]))));
    return place;
}

ir::Place Body::indirect(const Expression& expression, bool isChecked) {
    const Expression& pointer = *expression.operands[0];
    const Type wide = module.pointerType();
    if (isChecked) checkAccessExtent(lowering, expression);

    ir::Place place;
    if (isChecked && checks() && pointer.type->is(sema::TypeKind::Pointer) && !sema::isStatic(pointer)) {
        place.base = value(pointer);
        require(binary(Op::Ne, place.base, constant(wide, 0)), ir::TrapKind::NullPointer);
    } else {
        place = pointee(pointer);
    }
    place.offset += expression.integer;
    if (expression.operands.size() > 1) {
        const Expression& subscript = withoutExtension(*expression.operands[1]);
        ValueId position = value(subscript);
        if (subscript.is(ExpressionKind::Integer))
            position = constant(wide, subscript.integer);
        else if (subscript.type->isSigned || expression.stride != 1)
            position = resize(position, wide, subscript.type->isSigned);
        addIndex(place, position, expression.stride);
    }
    if (place.symbol == SymbolId::None) {
        if (place.base == ValueId::None) place.offset &= static_cast<int64_t>(ir::maskOf(wide));
    } else if (place.offset < 0 || place.offset + sema::sizeOf(*expression.type) > module[place.symbol].size) {
        // It reaches beyond what it names.
        const ValueId first = address(std::exchange(place.symbol, SymbolId::None));
        place.base = place.base == ValueId::None ? first : binary(Op::Add, first, place.base);
    }
    if (isEven(place) || (expression.type->scalarSize != 1 && lowering.alignment.isEvenPlace(expression)))
        place.flags |= ir::Aligned;
    return place;
}

ValueId Body::addressOf(const ir::Place& place) {
    const Type pointer = module.pointerType();
    ValueId sum = place.base;
    const auto add = [&](ValueId term) { sum = sum == ValueId::None ? term : binary(Op::Add, sum, term); };
    if (place.symbol != SymbolId::None && module[place.symbol].kind == ir::SymbolKind::Fixed)
        add(constant(pointer, module[place.symbol].value + place.offset));
    else if (place.symbol != SymbolId::None)
        add(address(place.symbol, place.offset));
    else if (place.offset != 0 || sum == ValueId::None)
        add(constant(pointer, place.offset));
    if (place.index != ValueId::None) add(resize(place.index, pointer, false));
    return sum;
}

ValueId Body::addressOf(const Expression& expression) {
    const Expression& place = *expression.operands[0];
    const Access target =
        place.type->isAnyArray() ? element(array(place, false), constant(Type::I8, 0)) : access(place, false);
    return addressOf(expression.op == Operator::MsbAddress && target.high ? *target.high : target.place);
}

// Byte 0 is the least significant.
Body::Access Body::byteOf(const Access& whole, uint32_t number) const {
    if (whole.high) return {Type::I8, number == 0 ? whole.place : *whole.high};
    Access part{Type::I8, whole.place};
    part.place.offset += module.machine.bigEndian() ? module.sizeOf(whole.type) - 1 - number : number;
    part.place.flags &= ~ir::Aligned;
    return part;
}

ValueId Body::read(const Access& from) {
    if (!from.high) return load(from.type, from.place);
    const ValueId low = load(Type::I8, from.place);
    return binary(Op::Concat, low, load(Type::I8, *from.high));
}

// The lowest or the highest byte. Of what may be a device, only that byte is read.
ValueId Body::readByte(const Expression& expression, uint32_t number) {
    const bool isOrdinary = expression.is(ExpressionKind::Variable) &&
                            expression.symbol->as<sema::Variable>().role != sema::Variable::Role::Mapped;
    if (expression.isPlace() && !isOrdinary) return read(byteOf(access(expression), number));
    ValueId part = value(expression);
    while (number != 0 && typeOf(part) != Type::I8)
        part = emit(Op::High, typeOf(part) == Type::I32 ? Type::I16 : Type::I8, {part});
    return resize(part, Type::I8, false);
}

void Body::write(const Access& to, ValueId stored) {
    if (!to.high) {
        store(to.place, stored);
        return;
    }
    store(to.place, emit(Op::Trunc, Type::I8, {stored}));
    store(*to.high, emit(Op::High, Type::I8, {stored}));
}

}  // namespace poly8::lower
