#include "frontend/program/numbers.hpp"

#include <algorithm>
#include <array>

#include "frontend/program/symbols.hpp"
#include "support/internal_error.hpp"

namespace poly8::sema {
namespace {

constexpr std::array<std::string_view, 30> kSpellings = {
    "=",  "+",  "-",  "*",      "/",   "%",  "<<",  ">>", "&", "^", "|",   "<", ">",  "<=", ">=",
    "==", "!=", "in", "not in", "and", "or", "xor", "+",  "-", "~", "not", "&", "&&", "&<", "&>"};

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

bool hasStaticAddress(const Expression& place) {
    if (place.is(ExpressionKind::Variable)) return !place.type->is(TypeKind::Slice);
    if (place.is(ExpressionKind::Element))
        return place.operands[1]->isConstant() && hasStaticAddress(*place.operands[0]);
    return place.operands.size() == 1 && isStatic(*place.operands[0]);
}

std::optional<int64_t> knownAddress(const Expression& place) {
    if (!hasStaticAddress(place)) return std::nullopt;
    if (place.is(ExpressionKind::Variable)) {
        const Expression* address = place.symbol->as<Variable>().address;
        return address != nullptr ? knownValue(*address) : std::nullopt;
    }
    const bool isElement = place.is(ExpressionKind::Element);
    const std::optional<int64_t> base = isElement ? knownAddress(*place.operands[0]) : knownValue(*place.operands[0]);
    if (!base) return std::nullopt;
    return *base + (isElement ? place.operands[1]->integer * sizeOf(*place.type) : place.integer);
}

}  // namespace

bool fits(int64_t value, const Type& type) { return wrap(value, type) == value; }

const Type* smallestType(const Types& types, int64_t lowest, int64_t highest, uint32_t size) {
    for (const TypeKind kind : {TypeKind::Ubyte, TypeKind::Byte, TypeKind::Uword, TypeKind::Word}) {
        const Type* type = types.get(kind);
        if (type->scalarSize >= size && fits(lowest, *type) && fits(highest, *type)) return type;
    }
    return types.longInteger();
}

bool isComparison(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }

std::string_view spelling(Operator op) { return kSpellings[static_cast<size_t>(op)]; }

int64_t calculate(Operator op, int64_t left, int64_t right) {
    const auto bits = static_cast<uint64_t>(left);
    switch (op) {
        case Operator::Multiply: return static_cast<int64_t>(bits * static_cast<uint64_t>(right));
        case Operator::Remainder: return left % right;
        case Operator::ShiftLeft: return right >= 32 ? 0 : static_cast<int64_t>(bits << right);
        case Operator::ShiftRight: return left >> std::min<int64_t>(right, 63);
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

bool isStatic(const Expression& expression) {
    const Expressions& operands = expression.operands;
    switch (expression.kind) {
        case ExpressionKind::Integer:
        case ExpressionKind::Real:
        case ExpressionKind::SymbolAddress: return true;
        case ExpressionKind::AddressOf: return hasStaticAddress(*operands[0]);
        case ExpressionKind::Convert: {
            const Type* to = expression.type->base();
            const Type* from = operands[0]->type->base();
            const bool keepsAddress = from->scalarSize > 1 && (to->isInteger() || to->isAnyPointer());
            return keepsAddress && !from->is(TypeKind::Float) && isStatic(*operands[0]);
        }
        case ExpressionKind::Binary:
            if (expression.op == Operator::Add && operands[0]->isConstant()) return isStatic(*operands[1]);
            return (expression.op == Operator::Add || expression.op == Operator::Subtract) &&
                   operands[1]->isConstant() && isStatic(*operands[0]);
        case ExpressionKind::Builtin: return expression.builtin == Builtin::Msb && isStatic(*operands[0]);
        default: return false;
    }
}

std::optional<int64_t> knownValue(const Expression& expression) {
    const Expressions& operands = expression.operands;
    if (expression.type->base()->is(TypeKind::Float)) return std::nullopt;
    switch (expression.kind) {
        case ExpressionKind::Integer: return expression.integer;
        case ExpressionKind::AddressOf: return knownAddress(*operands[0]);
        case ExpressionKind::SymbolAddress: {
            if (!expression.symbol->is(SymbolKind::Sub)) return std::nullopt;
            const Sub& sub = expression.symbol->as<Sub>();
            return sub.form == Sub::Form::External ? std::optional<int64_t>(sub.address) : std::nullopt;
        }
        case ExpressionKind::Convert: {
            const std::optional<int64_t> value = knownValue(*operands[0]);
            return value ? std::optional(wrap(*value, *expression.type)) : std::nullopt;
        }
        case ExpressionKind::Binary: {
            const std::optional<int64_t> left = knownValue(*operands[0]);
            const std::optional<int64_t> right = left ? knownValue(*operands[1]) : std::nullopt;
            const bool divides = expression.op == Operator::Divide || expression.op == Operator::Remainder;
            if (!right || (divides && *right == 0)) return std::nullopt;
            return wrap(calculate(expression.op, *left, *right), *expression.type);
        }
        case ExpressionKind::Builtin: {
            if (expression.builtin != Builtin::Msb) return std::nullopt;
            const std::optional<int64_t> value = knownValue(*operands[0]);
            if (!value) return std::nullopt;
            return (*value >> (8 * operands[0]->type->scalarSize - 8)) & 0xff;
        }
        default: return std::nullopt;
    }
}

}  // namespace poly8::sema
