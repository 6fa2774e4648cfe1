// The way in for every expression, and those that need no file of their own: literals, casts and if-expressions.
#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

constexpr int64_t kLongestRange = 65536;

const Expression* checkInteger(Checker& checker, const ast::Expression& literal) {
    const char radix = literal.text.empty() ? '0' : literal.text[0];
    const bool isBits = radix == '$' || radix == '%';
    if (!isBits && literal.integer > INT32_MAX)
        return checker.fail(literal.span, checker.excerpt(literal.span) + " is too large for a long");
    Expression* made = checker.number(wrap(literal.integer, *checker.types.longInteger()), literal.span);
    if (made->integer < 0) made->type = checker.types.longInteger();
    const auto digits = std::ssize(literal.text) - 1 - std::ranges::count(literal.text, '_');
    if (isBits && digits > (radix == '$' ? 2 : 8)) {
        made->literal = Literal::Wide;
        if (made->type->scalarSize == 1) made->type = checker.types.uword();
    }
    return made;
}

const Expression* checkCast(Checker& checker, const ast::Expression& written) {
    const Type* type = checker.scalarType(*written.types[0], "the type of a cast");
    const ast::Expression& operand = *written.operands[0];
    return checker.cast(checker.value(operand, type->is(TypeKind::Pointer) ? type : nullptr), type, written.span);
}

// `nodes[i]^^` is how Prog8 spells the struct `nodes[i]` as a target.
const Expression* checkDereference(Checker& checker, const ast::Expression& written) {
    const Expression* operand = checker.value(*written.operands[0]);
    const bool isIndexed = written.operands[0]->kind == ast::ExpressionKind::Index;
    return isIndexed && operand->type->is(TypeKind::Struct) ? operand : checker.dereference(operand, written.span);
}

const Expression* checkStructLiteral(Checker& checker, const ast::Expression& written) {
    const Type* type = checker.elementType(*written.types[0]);
    if (type->is(TypeKind::Struct)) type = checker.types.pointerTo(type);
    if (type->isError()) return checker.faulty(written.span);
    if (type->is(TypeKind::Pointer) && type->element->is(TypeKind::Struct)) return checker.structLiteral(written, type);
    return checker.fail(written.types[0]->span, name(*type) + " is not a pointer to a struct");
}

const Type* commonBranchType(Checker& checker, const Expression* one, const Expression* other) {
    if (one->type == other->type) return one->type;
    if (one->type->isNumber() && other->type->isNumber()) {
        if (one->is(ExpressionKind::Integer) && other->is(ExpressionKind::Integer))
            return smallestType(checker.types, std::min(one->integer, other->integer),
                                std::max(one->integer, other->integer),
                                std::max(one->type->scalarSize, other->type->scalarSize));
        return checker.commonType(one, other);
    }
    if (one->type->isAnyPointer() && checker.converts(other, one->type)) return one->type;
    if (other->type->isAnyPointer() && checker.converts(one, other->type)) return other->type;
    return nullptr;
}

const Expression* choose(Checker& checker, const Expression* condition, const Expressions& branches, Span span) {
    const Expression* one = checker.decay(branches[0]);
    const Expression* other = checker.decay(branches[1]);
    if (condition->isError() || one->isError() || other->isError()) return checker.faulty(span);
    const Type* type = commonBranchType(checker, one, other);
    if (type == nullptr || !type->isScalar())
        return checker.fail(span, "the values of this if-expression, " + name(*one->type) + " and " +
                                      name(*other->type) + ", have no common type");
    one = checker.coerce(one, type);
    other = checker.coerce(other, type);
    if (!condition->isConstant()) return checker.node(ExpressionKind::If, type, span, {condition, one, other});
    const Expression* chosen = condition->integer != 0 ? one : other;
    return chosen->isConstant() ? chosen : checker.node(ExpressionKind::Convert, type, span, {chosen});
}

const Expression* checkIf(Checker& checker, const ast::Expression& written, const Type* wanted) {
    const Expression* condition = checker.condition(*written.operands[0]);
    Expressions branches = {checker.openValue(*written.operands[1], wanted),
                            checker.openValue(*written.operands[2], wanted)};

    // Only one branch is worked out, so a narrower other branch need not hold it back from the receiver's type.
    if (wanted != nullptr)
        for (const Expression*& branch : branches) branch = checker.settle(branch, {wanted});
    return checker.passReceiverOn(branches, written.span, [&checker, &written, condition](const Expressions& settled) {
        return choose(checker, condition, settled, written.span);
    });
}

const Expression* checkOneResult(Checker& checker, const ast::Expression& written) {
    const Expression* call = checker.openCall(written);
    if (!call->type->is(TypeKind::Void)) return call;

    call = checker.settle(call, {});
    if (call->isError()) return call;
    const size_t count = checker.resultsOf(*call).size();
    const std::string callee = checker.excerpt(written.operands[0]->span);
    if (count == 0) return checker.fail(written.span, callee + " returns no value");
    return checker.fail(written.span, callee + " returns " + counted(count, "value") +
                                          ", so it cannot be used as one; assign them, with 'void' for any not wanted");
}

}  // namespace

const Expression* Checker::value(const ast::Expression& written, const Type* wanted) {
    const Expression* checked = openValue(written, wanted);
    return checked->open != nullptr ? settle(checked, {wanted}) : checked;
}

const Expression* Checker::openValue(const ast::Expression& written, const Type* wanted) {
    if (!canGoDeeper(written.span) || !canMakeValues(1, written.span)) return faulty(written.span);
    depth++;
    const Expression* checked = checkExpression(written, wanted);
    depth--;
    return checked;
}

const Expression* Checker::checkExpression(const ast::Expression& written, const Type* wanted) {
    using enum ast::ExpressionKind;
    const Span span = written.span;
    switch (written.kind) {
        case Error: return faulty(span);
        case Integer: return checkInteger(*this, written);
        case Float: return real(written.real, span, Literal::Plain);
        case Boolean: return integer(written.integer, types.boolean(), span);
        case Character:
        case String: return checkText(written);
        case Name:
        case Member: return checkName(written);
        case Dereference: return checkDereference(*this, written);
        case Index: return checkIndex(written);
        case Memory: return memoryAt(value(*written.operands[0]), types.ubyte(), span);
        case Prefix: return checkPrefix(written);
        case Binary: return isArrayLiteral(written) ? arrayLiteral(written, wanted) : checkBinary(written);
        case Cast: return checkCast(*this, written);
        case Call: return checkOneResult(*this, written);
        case Range:
        case RangeDown:
        case Array: return arrayLiteral(written, wanted);
        case StructLiteral: return checkStructLiteral(*this, written);
        case If: return checkIf(*this, written, wanted);
        case FlagTest: {
            Expression* test = node(ExpressionKind::FlagTest, types.boolean(), span);
            test->flag = written.flag;
            return test;
        }
        case Type: return fail(span, excerpt(span) + " is a type, not a value");
        case Void: return fail(span, "'void' only skips a result of a call");
    }
    return faulty(span);
}

// Here a sub or a label needs no `&` where an address is wanted.
const Expression* Checker::item(const ast::Expression& written, const Type* wanted) {
    if (wanted == types.text() && written.kind == ast::ExpressionKind::Character)
        return fail(written.span, "a string is needed here, not a character; write it in double quotes");
    const bool wantsAddress = wanted == nullptr || wanted->isAnyPointer() || wanted == addressInteger();
    if (!wantsAddress || !namesCode(written)) return value(written, wanted);
    Expression* address = node(ExpressionKind::SymbolAddress, types.address(), written.span);
    address->symbol = findSymbol(pathOf(written));
    return address;
}

const Expression* Checker::converted(const ast::Expression& written, const Type* type) {
    return convert(value(written, type), type);
}

const Expression* Checker::condition(const ast::Expression& written) {
    const Expression* checked = value(written);
    if (checked->isError() || checked->type->is(TypeKind::Bool)) return checked;
    const bool isComparable = checked->type->isNumber() || checked->type->isAnyPointer();
    return fail(written.span, "a condition must be a bool, not " + name(*checked->type) +
                                  (isComparable ? "; compare it, as in '!= 0'" : ""));
}

const Expression* Checker::valueOf(Symbol& symbol, Span span) {
    const auto circular = [&] {
        if (symbol.resolution == Progress::NotStarted) return faulty(span);  // too long a chain, which was reported
        return fail(span, inQuotes(symbol.name) + " is needed to work out its own value");
    };
    if (symbol.is(SymbolKind::Variable))
        return symbol.as<Variable>().type != nullptr ? variable(symbol.as<Variable>(), span) : circular();
    if (symbol.is(SymbolKind::Constant)) {
        if (symbol.as<Constant>().value == nullptr) return circular();
        Expression* use = copy(symbol.as<Constant>().value);
        use->span = span;
        const bool isLong = use->isConstant() && use->type->is(TypeKind::Long) && use->literal == Literal::No;
        if (isLong && !inLibrary(span)) {
            use->type = smallestType(types, use->integer, use->integer);
            use->literal = Literal::Untyped;
            use->isDeclaredLong = true;
        }
        return use;
    }
    std::string message = inQuotes(symbol.name) + " is " + std::string(describe(symbol)) + ", not a value";
    if (symbol.is(SymbolKind::Sub)) message += "; call it with (), or take its address with &";
    if (symbol.is(SymbolKind::Label)) message += "; take its address with &";
    return fail(span, std::move(message));
}

std::optional<int64_t> Checker::constantInteger(const ast::Expression& written, std::string_view role) {
    const Visit visit(*this, context);
    context.needsConstant = true;
    const Expression* checked = value(written);
    if (checked->isError()) return std::nullopt;
    if (checked->type->isInteger() || checked->type->isAnyPointer())
        if (const std::optional<int64_t> known = knownValue(*checked)) return known;
    if (checked->is(ExpressionKind::Real) && converts(checked, types.longInteger()))
        return static_cast<int64_t>(checked->real);
    error(written.span, std::string(role) + " must be a constant integer");
    return std::nullopt;
}

std::optional<int64_t> Checker::constantInRange(const ast::Expression& written, std::string_view role, int64_t lowest,
                                                int64_t highest) {
    const std::optional<int64_t> known = constantInteger(written, role);
    if (!known || (lowest <= *known && *known <= highest)) return known;
    const std::string bounds = highest == INT32_MAX
                                   ? "at least " + std::to_string(lowest)
                                   : "from " + std::to_string(lowest) + " to " + std::to_string(highest);
    error(written.span, std::string(role) + " must be " + bounds + ", not " + std::to_string(*known));
    return std::nullopt;
}

std::optional<std::vector<int64_t>> Checker::constantRange(const ast::Expression& range) {
    const std::optional<int64_t> first = constantInteger(*range.operands[0], "the start of this range");
    const std::optional<int64_t> last = constantInteger(*range.operands[1], "the end of this range");
    std::optional<int64_t> step = range.kind == ast::ExpressionKind::Range ? 1 : -1;
    if (range.operands.size() > 2) step = constantInteger(*range.operands[2], "the step of this range");
    if (!first || !last || !step || !requireDirection(*first, *last, *step, range.span)) return std::nullopt;
    const int64_t count = (*last - *first) / *step + 1;
    if (count > kLongestRange) {
        error(range.span, "this range has more than " + counted(kLongestRange, "value"));
        return std::nullopt;
    }
    std::vector<int64_t> values;
    values.reserve(count);
    for (int64_t i = 0; i < count; i++) values.push_back(*first + i * *step);
    return values;
}

bool Checker::requireDirection(int64_t first, int64_t last, int64_t step, Span span) {
    if (step != 0 && (first == last || (first < last) == (step > 0))) return true;
    error(span, "this range never gets from " + std::to_string(first) + " to " + std::to_string(last) +
                    " in steps of " + std::to_string(step));
    return false;
}

}  // namespace poly8::sema
