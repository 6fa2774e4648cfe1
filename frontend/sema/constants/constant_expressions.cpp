// The checker folds every operation on constants as it goes. So a constant expression is checked like any other, and
// these functions only test what has come out.
//
// Terms:
// - A *memory-mapped* variable, `&ubyte border = $d020`, names an address and has no storage of its own.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - In the context `forConstant`, calls are run at once.
// - `knownValue` evaluates constants and calculations on addresses that the program gives as numbers.
#include "frontend/sema/constants/constant_expressions.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/evaluation.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// Whether the tree has at most `levels` levels, those of the memory-mapped variables' addresses included. A chain like
// `&ubyte b = &a + 1`, `&ubyte c = &b + 1`, ... gets deeper than the parser allows one expression to be, and whatever
// evaluates it recurses.
bool isShallow(const Expression& value, int levels) {
    if (levels == 0) return false;

    const Expression* address = value.is(ExpressionKind::Variable) ? value.symbol->as<Variable>().address : nullptr;
    if (address != nullptr && !isShallow(*address, levels - 1)) return false;
    return std::ranges::all_of(value.operands, [&](const Expression* each) { return isShallow(*each, levels - 1); });
}

}  // namespace

std::optional<int64_t> constantInteger(Checker& checker, const ast::Expression& written, std::string_view role) {
    const ScopedContext folding = checker.enter(checker.context().forConstant());
    const Expression* value = plainInteger(checker, evaluateIfKnown(checker, checkValue(checker, written)));
    if (value->isError()) return std::nullopt;

    // A pointer counts if it is a number, as the address of a memory-mapped variable is. `&table` is not known yet.
    if (value->type->isInteger() || value->type->isAnyPointer())
        if (const std::optional<int64_t> known = knownValue(*value)) return known;

    // A float will do if it is whole, as 8.0 is.
    if (value->is(ExpressionKind::Real) && converts(checker, value, checker.types.longInteger()))
        return static_cast<int64_t>(value->real);

    checker.report().error(written.span, std::string(role) + " must be a constant integer");
    return std::nullopt;
}

std::optional<int64_t> constantInRange(Checker& checker, const ast::Expression& written, std::string_view role,
                                       int64_t lowest, int64_t highest) {
    const std::optional<int64_t> known = constantInteger(checker, written, role);
    if (!known || (lowest <= *known && *known <= highest)) return known;

    const std::string bounds = highest == kNoUpperBound && *known < lowest
                                   ? "at least " + std::to_string(lowest)
                                   : "from " + std::to_string(lowest) + " to " + std::to_string(highest);
    checker.report().error(written.span, std::string(role) + " must be " + bounds + ", not " + std::to_string(*known));
    return std::nullopt;
}

int64_t highestWrittenAddress(const Checker& checker) { return checker.has16BitAddresses() ? UINT16_MAX : INT32_MAX; }

std::optional<int64_t> constantStep(Checker& checker, const ast::Expression& range) {
    const ast::Expression* step = writtenStep(range);
    if (step == nullptr) return defaultStep(range);
    return constantInteger(checker, *step, "the step of this range");
}

std::optional<std::vector<int64_t>> constantRange(Checker& checker, const ast::Expression& range) {
    const std::optional<int64_t> first = constantInteger(checker, *range.operands[0], "the start of this range");
    const std::optional<int64_t> last = constantInteger(checker, *range.operands[1], "the end of this range");
    const std::optional<int64_t> step = constantStep(checker, range);
    if (!first || !last || !step || !requireDirection(checker, *first, *last, *step, range.span)) return std::nullopt;

    // The count is tested before any value is made, so that `0 to 2000000000` is refused at once.
    const int64_t count = (*last - *first) / *step + 1;
    if (count > kLongestLiteral) {
        checker.report().error(range.span, "this range has more than " + counted(kLongestLiteral, "value"));
        return std::nullopt;
    }

    std::vector<int64_t> values;
    values.reserve(count);
    for (int64_t i = 0; i < count; i++) values.push_back(*first + i * *step);
    return values;
}

bool requireDirection(Checker& checker, int64_t first, int64_t last, int64_t step, Span span) {
    const bool stepsTowardsLast = first == last || (first < last) == (step > 0);
    if (step != 0 && stepsTowardsLast) return true;

    checker.report().error(span, "this range never gets from " + std::to_string(first) + " to " + std::to_string(last) +
                                     " in steps of " + std::to_string(step));
    return false;
}

const Expression* staticValue(Checker& checker, const Expression* value) {
    if (value->isError() || value->isConstant()) return value;
    if (!isShallow(*value, ast::kMaxNesting))
        return checker.fail(value->span,
                            "this address is built on others in more than " + counted(ast::kMaxNesting, "step"));

    // `&border * 2` is no form that a relocation can express. But for a memory-mapped `border` the address is a number,
    // so the checker can work out any arithmetic on it. What is left must be static: an address that the layout fills
    // in.
    if (const std::optional<int64_t> known = knownValue(*value))
        return checker.nodes().integer(*known, value->type, value->span);
    if (isStatic(*value)) return value;

    // The checker does not fold everything that is known, such as a comparison of structs.
    if (const Expression* evaluated = evaluateIfKnown(checker, value); evaluated != value) return evaluated;

    return checker.fail(value->span,
                        checker.report().excerpt(value->span) + " is not a constant, and one is needed here");
}

const Expression* staticAddress(Checker& checker, const ast::Expression& written) {
    const ScopedContext folding = checker.enter(checker.context().forConstant());
    return staticValue(checker, toAddress(checker, checkValue(checker, written)));
}

}  // namespace poly8::sema
