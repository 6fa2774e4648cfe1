// Constant arithmetic is done in 64 bits with the host's operators, whose truncating division is also Prog8's.
// `knownValue` evaluates a checked expression recursively, and wraps each step into that step's type.
//
// Terms:
// - A *memory-mapped* variable, `&ubyte border = $d020`, names an address and has no storage of its own.
// - A *split* array of words has all its low bytes first, and then all its high bytes.
// - An `asmsub` is written in assembly, and an `extsub` names a routine at a fixed address outside the program.
#include "frontend/program/numbers.hpp"

#include <algorithm>

#include "frontend/program/symbols.hpp"
#include "support/internal_error.hpp"

namespace poly8::sema {
namespace {

int64_t valueCount(const Type& type) { return int64_t{1} << (8 * type.scalarSize); }

// The operators that are written alike for integers and for floats.
template <typename Number>
Number calculateShared(Operator op, Number left, Number right) {
    switch (op) {
        case Operator::Add: return left + right;
        case Operator::Subtract: return left - right;
        case Operator::Divide: return left / right;
        case Operator::Less: return left < right;
        case Operator::Greater: return left > right;
        case Operator::LessEqual: return left <= right;
        case Operator::GreaterEqual: return left >= right;
        case Operator::Equal: return left == right;
        case Operator::NotEqual: return left != right;
        default: internalError("an operator cannot be folded");
    }
}

// The address of a place as a number. Among variables only the memory-mapped ones have one at this stage.
std::optional<int64_t> knownAddress(const Expression& place) {
    if (!hasStaticAddress(place)) return std::nullopt;

    if (place.is(ExpressionKind::Variable)) {
        const Expression* address = place.symbol->as<Variable>().address;
        return address != nullptr ? knownValue(*address) : std::nullopt;
    }

    if (place.is(ExpressionKind::Element)) {
        // A memory-mapped array is never split, so its elements are `sizeOf` bytes apart.
        const std::optional<int64_t> array = knownAddress(*place.operands[0]);
        if (!array) return std::nullopt;
        return *array + place.operands[1]->integer * sizeOf(*place.type);
    }

    if (place.is(ExpressionKind::Field)) {
        const Expression& owner = *place.operands[0];
        const std::optional<int64_t> start = knownAddress(owner);
        if (!start) return std::nullopt;
        return *start + owner.type->symbol->as<Struct>().fields[place.integer].offset;
    }

    // What is left is an Indirect: the memory at a pointer plus the offset `integer`. Being static, it has no index.
    const std::optional<int64_t> pointer = knownValue(*place.operands[0]);
    if (!pointer) return std::nullopt;
    return *pointer + place.integer;
}

// Among subs, labels and blocks, only an `extsub $ffd2 = ...` has a number for its address.
std::optional<int64_t> knownCodeAddress(const Symbol& symbol) {
    if (!symbol.is(SymbolKind::Sub) || symbol.as<Sub>().form != Sub::Form::External) return std::nullopt;
    return symbol.as<Sub>().address;
}

std::optional<int64_t> knownBinary(const Expression& binary) {
    const std::optional<int64_t> left = knownValue(*binary.operands[0]);
    if (!left) return std::nullopt;

    const std::optional<int64_t> right = knownValue(*binary.operands[1]);
    // A division by zero has no value, and is left to run time.
    if (!right || (isDivision(binary.op) && *right == 0)) return std::nullopt;
    return wrap(calculate(binary.op, *left, *right), *binary.type);
}

std::optional<int64_t> knownHighestByte(const Expression& operand) {
    const std::optional<int64_t> value = knownValue(operand);
    if (!value) return std::nullopt;
    return (*value >> (8 * operand.type->scalarSize - 8)) & 0xff;
}

}  // namespace

int64_t lowestValue(const Type& type) { return type.isSigned ? -valueCount(type) / 2 : 0; }

int64_t highestValue(const Type& type) { return lowestValue(type) + valueCount(type) - 1; }

bool fits(int64_t value, const Type& type) { return wrap(value, type) == value; }

const Type* smallestType(const Types& types, int64_t lowest, int64_t highest, uint32_t size) {
    for (const TypeKind kind : {TypeKind::Ubyte, TypeKind::Byte, TypeKind::Uword, TypeKind::Word}) {
        const Type* type = types.get(kind);
        if (type->scalarSize >= size && fits(lowest, *type) && fits(highest, *type)) return type;
    }
    return lowest >= 0 && highest > INT32_MAX ? types.ulong() : types.longInteger();
}

int64_t calculate(Operator op, int64_t left, int64_t right) {
    // Products and left shifts use unsigned bits, whose overflow C++ defines. Prog8 does not mask a shift's count, so
    // the count is kept within what C++ defines too.
    const auto bits = static_cast<uint64_t>(left);
    switch (op) {
        case Operator::Multiply: return static_cast<int64_t>(bits * static_cast<uint64_t>(right));
        case Operator::Remainder: return left % right;
        case Operator::ShiftLeft: return right >= 32 ? 0 : static_cast<int64_t>(bits << right);
        case Operator::ShiftRight: return left >> std::min<int64_t>(right, 63);

        // A bool is 0 or 1, so the logical operators are the bitwise ones.
        case Operator::And:
        case Operator::BitAnd: return left & right;
        case Operator::Or:
        case Operator::BitOr: return left | right;
        case Operator::Xor:
        case Operator::BitXor: return left ^ right;

        default: return calculateShared(op, left, right);
    }
}

double calculate(Operator op, double left, double right) {
    return op == Operator::Multiply ? left * right : calculateShared(op, left, right);
}

std::optional<int64_t> knownValue(const Expression& expression) {
    if (expression.type->base()->is(TypeKind::Float)) return std::nullopt;

    switch (expression.kind) {
        case ExpressionKind::Integer: return expression.integer;
        case ExpressionKind::AddressOf: return knownAddress(*expression.operands[0]);
        case ExpressionKind::SymbolAddress: return knownCodeAddress(*expression.symbol);
        case ExpressionKind::Binary: return knownBinary(expression);
        case ExpressionKind::Convert: {
            const std::optional<int64_t> value = knownValue(*expression.operands[0]);
            if (!value) return std::nullopt;
            return wrap(*value, *expression.type);
        }
        case ExpressionKind::Builtin:
            // `msb(&screen)`. Its partner `lsb` is a Convert.
            if (expression.builtin != Builtin::Msb) return std::nullopt;
            return knownHighestByte(*expression.operands[0]);
        default: return std::nullopt;
    }
}

}  // namespace poly8::sema
