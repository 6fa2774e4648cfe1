// The library subs that a constant expression may call, such as `const float ROOT = floats.pow(2, 0.5)`.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

constexpr double kPi = std::numbers::pi;

struct PureSub {
    std::string_view block;
    std::string_view name;
    double (*evaluate)(double first, double second);
};

constexpr PureSub kPureSubs[] = {
    {"floats", "sin", [](double x, double) { return std::sin(x); }},
    {"floats", "cos", [](double x, double) { return std::cos(x); }},
    {"floats", "tan", [](double x, double) { return std::tan(x); }},
    {"floats", "atan", [](double x, double) { return std::atan(x); }},
    {"floats", "ln", [](double x, double) { return std::log(x); }},
    {"floats", "log2", [](double x, double) { return std::log2(x); }},
    {"floats", "pow", [](double x, double y) { return std::pow(x, y); }},
    {"floats", "rad", [](double x, double) { return x * kPi / 180; }},
    {"floats", "deg", [](double x, double) { return x * 180 / kPi; }},
    {"floats", "floor", [](double x, double) { return std::floor(x); }},
    {"floats", "ceil", [](double x, double) { return std::ceil(x); }},
    {"floats", "minf", [](double x, double y) { return std::min(x, y); }},
    {"floats", "maxf", [](double x, double y) { return std::max(x, y); }},
    {"math", "diff", [](double x, double y) { return std::abs(x - y); }},
    {"math", "diffw", [](double x, double y) { return std::abs(x - y); }},
};

}  // namespace

std::optional<double> foldLibraryCall(const Sub& sub, const Expressions& arguments) {
    if (!sub.isLibrary || arguments.empty() || !std::ranges::all_of(arguments, &Expression::isConstant))
        return std::nullopt;
    const auto number = [](const Expression* argument) {
        return argument->is(ExpressionKind::Real) ? argument->real : static_cast<double>(argument->integer);
    };
    for (const PureSub& pure : kPureSubs)
        if (pure.name == sub.name && pure.block == sub.parent->name)
            return pure.evaluate(number(arguments.front()), number(arguments.back()));
    return std::nullopt;
}

}  // namespace poly8::sema
