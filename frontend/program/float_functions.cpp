// The angles are converted by way of whole turns, as Prog8 does it, so that a constant has the same last bit.
#include "frontend/program/float_functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace poly8::sema {
namespace {

constexpr double kPi = std::numbers::pi;

// The arguments of a sub on floats. `clampf` has the most.
using Reals = std::array<double, 3>;

struct FloatSub {
    std::string_view name;
    double (*evaluate)(const Reals& arguments);
};

constexpr FloatSub kFloatSubs[] = {
    {"sin", [](const Reals& x) { return std::sin(x[0]); }},
    {"cos", [](const Reals& x) { return std::cos(x[0]); }},
    {"tan", [](const Reals& x) { return std::tan(x[0]); }},
    {"atan", [](const Reals& x) { return std::atan(x[0]); }},
    {"ln", [](const Reals& x) { return std::log(x[0]); }},
    {"log2", [](const Reals& x) { return std::log2(x[0]); }},
    {"pow", [](const Reals& x) { return std::pow(x[0], x[1]); }},
    {"rad", [](const Reals& x) { return x[0] / 360 * 2 * kPi; }},
    {"deg", [](const Reals& x) { return x[0] / 2 / kPi * 360; }},
    {"round", [](const Reals& x) { return std::floor(x[0] + 0.5); }},
    {"floor", [](const Reals& x) { return std::floor(x[0]); }},
    {"ceil", [](const Reals& x) { return std::ceil(x[0]); }},
    {"minf", [](const Reals& x) { return std::min(x[0], x[1]); }},
    {"maxf", [](const Reals& x) { return std::max(x[0], x[1]); }},
    {"clampf", [](const Reals& x) { return std::max(std::min(x[0], x[2]), x[1]); }},
};

}  // namespace

std::optional<double> calculateFloatSub(std::string_view name, std::span<const double> arguments, bool likeProg8) {
    if (likeProg8 && name == "round" && arguments.size() == 1) return std::nearbyint(arguments[0]);

    const FloatSub* known = std::ranges::find(kFloatSubs, name, &FloatSub::name);
    Reals reals{};
    if (known == std::end(kFloatSubs) || arguments.size() > reals.size()) return std::nullopt;

    std::ranges::copy(arguments, reals.begin());
    return known->evaluate(reals);
}

}  // namespace poly8::sema
