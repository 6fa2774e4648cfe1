// Evaluates the expressions whose values are known once the program is laid out (sema::isStatic), for initial data,
// memory-mapped variables and the constants that assembly names. The checker has folded all pure numbers, so what is
// left to do here is arithmetic on addresses, in the forms that a relocation can express:
//
//     &table[3] + 1       {table, offset 4, Whole}
//     lsb(&table)         {table, offset 0, Low}
//     msb(&main.start)    {main.start, offset 0, High}
//     &border + 1         {no symbol, offset $d021}       `border` is memory-mapped, so its address is a number
//
// Whatever an expression names is reached.
//
// A *split* array holds all its elements' low bytes and then all their high bytes. An Indirect is memory at an address
// plus a field's offset (`integer`) and perhaps a subscript; an Element is `array[i]`.
#include "backends/lower/lowering.hpp"
#include "machine/float_format.hpp"

namespace poly8::lower {
namespace {

using ir::AddressPart;
using sema::ExpressionKind;

// In a static expression every index is a constant. `wantsHighBytes` is for `&>` of a split array, whose high bytes
// follow all its low bytes.
StaticValue addressOfPlace(Lowering& lowering, const sema::Expression& place, bool wantsHighBytes) {
    if (place.is(ExpressionKind::Indirect)) {
        StaticValue address = lowering.evaluate(*place.operands[0]);
        address.offset += place.integer;
        if (place.operands.size() > 1) address.offset += place.operands[1]->integer * place.stride;
        return address;
    }

    if (place.is(ExpressionKind::Element)) {
        const sema::Type& array = *place.operands[0]->type;
        StaticValue address = addressOfPlace(lowering, *place.operands[0], wantsHighBytes);
        address.offset += place.operands[1]->integer * (array.isSplit() ? 1 : sema::sizeOf(*array.element));
        return address;
    }

    if (place.is(ExpressionKind::Field)) {
        StaticValue address = addressOfPlace(lowering, *place.operands[0], /*wantsHighBytes=*/false);
        address.offset += fieldsOf(*place.operands[0]->type)[place.integer].offset;
        return address;
    }

    // Anything may be stored in a variable through its address, so on the 68000 an address in it can no longer be taken
    // to be even.
    lowering.alignment.noteUnknownStore(*place.symbol);
    const SymbolId id = lowering.variable(place.symbol->as<sema::Variable>());
    lowering.addressedBySource.insert(id);
    if (place.type->is(sema::TypeKind::Struct)) lowering.staysWhole.insert(id);
    const ir::Symbol& symbol = lowering.module[id];
    const int64_t offset = wantsHighBytes && place.type->isSplit() ? place.type->length : 0;
    if (symbol.kind == ir::SymbolKind::Variable) return {id, offset};

    // A memory-mapped variable stands for its address: a place in another variable, or a number if it has no target.
    return {symbol.target, symbol.value + offset};
}

// An address that is converted to a byte keeps its low byte. A wider type leaves it whole.
StaticValue convert(StaticValue value, const sema::Type& type) {
    if (value.isNumber()) return {.offset = sema::wrap(value.offset, type)};
    if (type.scalarSize == 1 && value.part == AddressPart::Whole) value.part = AddressPart::Low;
    return value;
}

// Null if no relocation can express the result.
std::optional<StaticValue> addOrSubtract(sema::Operator op, const StaticValue& left, const StaticValue& right) {
    // A relocation adds its offset before it takes the high byte, and `msb(a) + 1` is not `msb(a + 1)`. For the low
    // byte the order makes no difference.
    if (left.part == AddressPart::High || right.part == AddressPart::High) return std::nullopt;

    // A relocation names one symbol, and can only add its address.
    const bool subtracts = op == sema::Operator::Subtract;
    if (!right.isNumber() && (subtracts || !left.isNumber())) return std::nullopt;

    // At most one side has a symbol, and the result keeps that side's symbol and part.
    StaticValue result = left.isNumber() ? right : left;
    result.offset = subtracts ? left.offset - right.offset : left.offset + right.offset;
    return result;
}

// `msb` of a value of `size` bytes. Null if no relocation can express it: there is one only for a 16-bit address.
std::optional<StaticValue> highestByte(StaticValue value, uint32_t size) {
    if (value.isNumber()) return StaticValue{.offset = (value.offset >> (8 * (size - 1))) & UINT8_MAX};
    if (size != 2 || value.part != AddressPart::Whole) return std::nullopt;
    value.part = AddressPart::High;
    return value;
}

std::optional<StaticValue> tryEvaluate(Lowering& lowering, const sema::Expression& expression) {
    const sema::Expressions& operands = expression.operands;
    switch (expression.kind) {
        case ExpressionKind::Integer: return StaticValue{.offset = expression.integer};
        // A float is its bits in the machine's format.
        case ExpressionKind::Real:
            return StaticValue{.offset = static_cast<int64_t>(lowering.bitsOfFloat(expression.real))};

        case ExpressionKind::SymbolAddress: return StaticValue{.symbol = lowering.addressOf(*expression.symbol)};
        case ExpressionKind::AddressOf:
            return addressOfPlace(lowering, *operands[0], expression.op == sema::Operator::MsbAddress);

        case ExpressionKind::Convert: return convert(lowering.evaluate(*operands[0]), *expression.type);
        case ExpressionKind::Binary: {
            const StaticValue left = lowering.evaluate(*operands[0]);
            const StaticValue right = lowering.evaluate(*operands[1]);
            return addOrSubtract(expression.op, left, right);
        }
        // Msb is the only builtin that the checker lets into a static expression.
        case ExpressionKind::Builtin:
            return highestByte(lowering.evaluate(*operands[0]), operands[0]->type->scalarSize);
        default: return std::nullopt;
    }
}

}  // namespace

uint64_t Lowering::bitsOfFloat(double value) const {
    if (forEvaluator != nullptr) return forEvaluator->bitsOfFloat(value);
    return floatBits(machine, value, settings.romFloats ? FloatRounding::TowardsZero : FloatRounding::Nearest);
}

StaticValue Lowering::evaluate(const sema::Expression& expression) {
    if (const std::optional<StaticValue> value = tryEvaluate(*this, expression)) return *value;
    diagnostics.error(expression.span, "this value is not known before the program runs");
    return {};
}

}  // namespace poly8::lower
