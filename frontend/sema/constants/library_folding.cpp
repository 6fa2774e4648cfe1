// The library subs that a constant expression may call, such as `const ubyte PEAK = math.sin8u(64)`. Those on integers
// are folded by running their own checked bodies, so that a constant always equals what the call gives at run time.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr int kMostSteps = 10'000;  // of one call; a longer one is no constant

using Reals = std::span<const double>;

struct FloatSub {
    std::string_view name;
    double (*evaluate)(Reals arguments);
};

constexpr FloatSub kFloatSubs[] = {
    {"sin", [](Reals x) { return std::sin(x[0]); }},
    {"cos", [](Reals x) { return std::cos(x[0]); }},
    {"tan", [](Reals x) { return std::tan(x[0]); }},
    {"atan", [](Reals x) { return std::atan(x[0]); }},
    {"ln", [](Reals x) { return std::log(x[0]); }},
    {"log2", [](Reals x) { return std::log2(x[0]); }},
    {"pow", [](Reals x) { return std::pow(x[0], x[1]); }},
    {"rad", [](Reals x) { return x[0] * kPi / 180; }},
    {"deg", [](Reals x) { return x[0] * 180 / kPi; }},
    {"round", [](Reals x) { return std::floor(x[0] + 0.5); }},
    {"floor", [](Reals x) { return std::floor(x[0]); }},
    {"ceil", [](Reals x) { return std::ceil(x[0]); }},
    {"minf", [](Reals x) { return std::min(x[0], x[1]); }},
    {"maxf", [](Reals x) { return std::max(x[0], x[1]); }},
    {"clampf", [](Reals x) { return std::max(std::min(x[0], x[2]), x[1]); }},
};

// Runs a sub that touches nothing but its own scalars and the library's tables. Anything else makes it give up.
class Interpreter {
public:
    explicit Interpreter(Checker& owner) : checker(owner) {}

    std::optional<int64_t> call(Sub& sub, const Expressions& arguments) {
        Frame inner;
        for (size_t i = 0; i < arguments.size(); i++) inner.values[sub.parameters[i]] = evaluate(*arguments[i]);
        if (sub.isLibrary && sub.results.size() == 1 && !hasFailed) checker.checkBody(sub);
        if (hasFailed || sub.checking != Progress::Done || !sub.isLibrary) return std::nullopt;
        inner.sub = &sub;
        std::swap(frame, inner);
        run(sub.body);
        std::swap(frame, inner);
        return hasFailed ? std::nullopt : inner.result;
    }

private:
    struct Frame {
        const Sub* sub = nullptr;
        std::unordered_map<const Symbol*, int64_t> values;
        int64_t previous = 0;
        std::optional<int64_t> result;
    };

    int64_t giveUp() {
        hasFailed = true;
        return 0;
    }

    bool goesOn() const { return !hasFailed && !frame.result; }

    void run(const Statements& body) {
        for (auto each = body.begin(); each != body.end() && goesOn(); ++each) run(**each);
    }

    void run(const Statement& statement) {
        if (statement.kind == StatementKind::Assignment) {
            const auto& assignment = statement.as<Assignment>();
            const Symbol* target = assignment.target->symbol;
            if (target == nullptr || target->parent != frame.sub) giveUp();
            frame.previous = frame.values[target];
            const int64_t value = evaluate(*assignment.value);
            frame.values[target] = value;
        } else if (statement.kind == StatementKind::If) {
            run(evaluate(*statement.as<If>().condition) != 0 ? statement.as<If>().body : statement.as<If>().otherwise);
        } else if (statement.kind == StatementKind::While) {
            while (goesOn() && evaluate(*statement.as<While>().condition) != 0) run(statement.as<While>().body);
        } else if (statement.kind == StatementKind::Repeat && statement.as<Repeat>().count != nullptr) {
            for (int64_t left = evaluate(*statement.as<Repeat>().count); left > 0 && goesOn(); left--)
                run(statement.as<Repeat>().body);
        } else if (statement.kind == StatementKind::Return && statement.as<Return>().values.size() == 1) {
            frame.result = evaluate(*statement.as<Return>().values[0]);
        } else {
            giveUp();
        }
    }

    int64_t evaluate(const Expression& value) {
        const bool isWhole = value.type->isInteger() || value.type->is(TypeKind::Bool);
        return hasFailed || !isWhole || ++steps > kMostSteps ? giveUp() : wrap(exactValue(value), *value.type);
    }

    int64_t exactValue(const Expression& value) {
        const auto operand = [&](size_t index) { return evaluate(*value.operands[index]); };
        switch (value.kind) {
            case ExpressionKind::Integer: return value.integer;
            case ExpressionKind::Previous: return frame.previous;
            case ExpressionKind::Convert: return operand(0);
            case ExpressionKind::If: return operand(operand(0) != 0 ? 1 : 2);
            case ExpressionKind::Element: return elementOf(*value.operands[0], operand(1));
            case ExpressionKind::Binary: return combine(value);
            case ExpressionKind::Unary:
                if (value.op == Operator::Not) return operand(0) ^ 1;
                return value.op == Operator::Negate ? -operand(0) : ~operand(0);
            case ExpressionKind::Variable:
                if (frame.values.contains(value.symbol)) return frame.values[value.symbol];
                return value.symbol->parent == frame.sub && value.symbol->as<Variable>().isClearedOnEntry ? 0
                                                                                                          : giveUp();
            case ExpressionKind::Builtin:
                if (value.builtin == Builtin::Abs) return std::abs(operand(0));
                if (value.builtin == Builtin::MakeWord) return operand(0) << 8 | operand(1);
                if (value.builtin == Builtin::Msb) return operand(0) >> (8 * value.operands[0]->type->scalarSize - 8);
                return giveUp();
            case ExpressionKind::Call: {
                const std::optional<int64_t> result = call(value.symbol->as<Sub>(), value.operands);
                return result ? *result : giveUp();
            }
            default: return giveUp();
        }
    }

    int64_t combine(const Expression& binary) {
        const Operator op = binary.op;
        const int64_t left = evaluate(*binary.operands[0]);
        if ((op == Operator::And && left == 0) || (op == Operator::Or && left != 0)) return left;
        const int64_t right = evaluate(*binary.operands[1]);
        return right == 0 && (op == Operator::Divide || op == Operator::Remainder) ? giveUp()
                                                                                   : calculate(op, left, right);
    }

    int64_t elementOf(const Expression& array, int64_t index) {
        if (!array.is(ExpressionKind::Variable)) return giveUp();
        const Expressions& data = array.symbol->as<Variable>().data;
        return index < std::ssize(data) ? evaluate(*data[index]) : giveUp();
    }

    Checker& checker;
    Frame frame;
    int steps = 0;
    bool hasFailed = false;
};

}  // namespace

const Expression* Checker::foldLibraryCall(Sub& sub, const Expressions& arguments, Span span) {
    if (!sub.isLibrary || arguments.empty() || !std::ranges::all_of(arguments, &Expression::isConstant)) return nullptr;
    const std::string_view block = sub.parent->name;
    if (block == "math" || block == "strings") {
        const std::optional<int64_t> known = Interpreter(*this).call(sub, arguments);
        return known ? integer(*known, sub.results[0].type, span) : nullptr;
    }
    const auto* pure = std::ranges::find(kFloatSubs, sub.name, &FloatSub::name);
    if (block != "floats" || pure == std::end(kFloatSubs)) return nullptr;
    std::array<double, 3> reals{};
    for (size_t i = 0; i < std::min(arguments.size(), reals.size()); i++) reals[i] = arguments[i]->real;
    const double value = pure->evaluate(reals);
    return std::isnan(value) ? fail(span, excerpt(span) + " has no value") : real(value, span, Literal::No);
}

}  // namespace poly8::sema
