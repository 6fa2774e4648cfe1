// A sub on integers is folded by interpreting its own checked body, so the constant follows the library's source, and
// no list of such subs is kept. That equals what the call gives at run time, provided that the program does not write
// to the library's tables. For the subs on floats, see frontend/program/float_functions.hpp.
#include "frontend/sema/constants/library_folding.hpp"

#include <algorithm>
#include <cmath>

#include "frontend/program/float_functions.hpp"
#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/subs.hpp"
#include "stdlib/names.hpp"

namespace poly8::sema {
namespace {

// The expressions that one folded call may evaluate, those of nested calls included. It ends a loop or a recursion that
// would go on for ever. The number is only a generous bound. A call that needs more is no constant.
constexpr int kMostSteps = 10'000;

// Runs a library sub that touches nothing but its own integer scalars and the library's tables. It knows only the nodes
// that such subs use, and gives up at any other. After that every value is 0, and the run unwinds.
class Interpreter {
public:
    explicit Interpreter(Checker& owner) : checker(owner) {}

    std::optional<int64_t> call(Sub& sub, const Expressions& arguments) {
        // The arguments are evaluated in the caller's frame.
        Frame callee{.sub = &sub};
        for (size_t i = 0; i < arguments.size(); i++) {
            const int64_t argument = evaluate(*arguments[i]);
            callee.values[sub.parameters[i]] = argument;
        }
        // The user may have replaced a sub that the library calls, and the user's code is never run.
        if (hasGivenUp || !sub.isLibrary) return std::nullopt;

        // The library is checked on demand. A sub without exactly one result could give no constant, so its body is not
        // asked for. If this very call stands in the sub's own body, that is still being checked, and cannot be run.
        if (sub.results.size() == 1) checkBody(checker, sub);
        if (sub.checking != Progress::Done) return std::nullopt;

        Frame caller = std::exchange(frame, std::move(callee));
        run(sub.body);
        const std::optional<int64_t> result = frame.result;
        frame = std::move(caller);
        return hasGivenUp ? std::nullopt : result;
    }

private:
    struct Frame {
        const Sub* sub = nullptr;
        std::unordered_map<const Symbol*, int64_t> values;  // of the variables that have been assigned
        int64_t previous = 0;                               // what the target of the current assignment held
        std::optional<int64_t> result;                      // set by `return`
    };

    int64_t giveUp() {
        hasGivenUp = true;
        return 0;
    }

    bool isRunning() const { return !hasGivenUp && !frame.result; }

    // ---- Statements

    void run(const Statements& body) {
        for (auto each = body.begin(); each != body.end() && isRunning(); ++each) run(**each);
    }

    void run(const Statement& statement) {
        switch (statement.kind) {
            case StatementKind::Assignment: run(statement.as<Assignment>()); break;
            case StatementKind::If: run(statement.as<If>()); break;
            case StatementKind::While: run(statement.as<While>()); break;
            case StatementKind::Repeat: run(statement.as<Repeat>()); break;
            case StatementKind::Return: run(statement.as<Return>()); break;
            default: giveUp();
        }
    }

    // A store to anything but the sub's own variable is an effect that a constant would lose, as that of `math.rnd`.
    void run(const Assignment& assignment) {
        // Only a variable has a symbol; an element or the memory behind a pointer has none. After giveUp the lines
        // below do no harm: they fill a map that nobody will read.
        const Symbol* target = assignment.target->symbol;
        if (target == nullptr || target->parent != frame.sub) giveUp();

        frame.previous = frame.values[target];
        const int64_t value = evaluate(*assignment.value);
        frame.values[target] = value;
    }

    void run(const If& choice) { run(evaluate(*choice.condition) != 0 ? choice.body : choice.otherwise); }

    // A loop over a linked list also has a `step`, but it needs pointers, at which `evaluate` gives up.
    void run(const While& loop) {
        while (isRunning() && evaluate(*loop.condition) != 0) run(loop.body);
    }

    void run(const Repeat& loop) {
        // A `repeat` without a count is endless.
        const int64_t count = loop.count != nullptr ? evaluate(*loop.count) : giveUp();
        for (int64_t done = 0; done < count && isRunning(); done++) run(loop.body);
    }

    void run(const Return& exit) { frame.result = exit.values.size() == 1 ? evaluate(*exit.values[0]) : giveUp(); }

    // ---- Expressions

    // Each result is wrapped into its type, as at run time.
    int64_t evaluate(const Expression& value) {
        if (hasGivenUp) return 0;
        if (!value.type->isInteger() && !value.type->is(TypeKind::Bool)) return giveUp();

        steps++;
        if (steps > kMostSteps) return giveUp();
        return wrap(exactValue(value), *value.type);
    }

    int64_t operand(const Expression& value, size_t index) { return evaluate(*value.operands[index]); }

    int64_t exactValue(const Expression& value) {
        switch (value.kind) {
            case ExpressionKind::Integer: return value.integer;
            // In `a += b`, this stands for what a held.
            case ExpressionKind::Previous: return frame.previous;
            // `evaluate` wraps the value into the new type.
            case ExpressionKind::Convert: return operand(value, 0);
            case ExpressionKind::If: return operand(value, 0) != 0 ? operand(value, 1) : operand(value, 2);
            case ExpressionKind::Variable: return variable(value.symbol->as<Variable>());
            case ExpressionKind::Element: return element(*value.operands[0], operand(value, 1));
            case ExpressionKind::Unary: return unary(value.op, operand(value, 0));
            case ExpressionKind::Binary: return binary(value);
            case ExpressionKind::Builtin: return builtin(value);
            case ExpressionKind::Call: {
                // A label can be called too, but gives no value, so `evaluate` has given up at that.
                const std::optional<int64_t> result = call(value.symbol->as<Sub>(), value.operands);
                return result ? *result : giveUp();
            }
            default: return giveUp();
        }
    }

    // A variable that has not been assigned is 0 if entering the sub clears it. Any other may hold anything.
    int64_t variable(const Variable& read) {
        if (const auto found = frame.values.find(&read); found != frame.values.end()) return found->second;
        return read.parent == frame.sub && read.isClearedOnEntry ? 0 : giveUp();
    }

    // The library's tables are taken to keep their initial contents.
    int64_t element(const Expression& array, int64_t index) {
        if (!array.is(ExpressionKind::Variable)) return giveUp();
        const Expressions& data = array.symbol->as<Variable>().data;
        // An index is unsigned. An array without contents has no `data`, so it is never read.
        return index < std::ssize(data) ? evaluate(*data[index]) : giveUp();
    }

    static int64_t unary(Operator op, int64_t value) {
        if (op == Operator::Not) return value ^ 1;
        return op == Operator::Negate ? -value : ~value;
    }

    int64_t binary(const Expression& value) {
        const int64_t left = operand(value, 0);
        const bool shortCircuits = (value.op == Operator::And && left == 0) || (value.op == Operator::Or && left != 0);
        if (shortCircuits) return left;

        const int64_t right = operand(value, 1);
        if (isDivision(value.op) && right == 0) return giveUp();
        return calculate(value.op, left, right);
    }

    int64_t builtin(const Expression& value) {
        switch (value.builtin) {
            case Builtin::Abs: return std::abs(operand(value, 0));

            // The shift leaves the highest byte lowest, and `evaluate` cuts off the rest.
            case Builtin::Msb: return operand(value, 0) >> (8 * value.operands[0]->type->scalarSize - 8);
            case Builtin::MakeWord: {
                const int64_t high = operand(value, 0);
                return high << 8 | operand(value, 1);
            }
            default: return giveUp();
        }
    }

    Checker& checker;
    Frame frame;
    int steps = 0;
    bool hasGivenUp = false;
};

const Expression* foldIntegerCall(Checker& checker, Sub& sub, const Expressions& arguments, Span span) {
    const std::optional<int64_t> result = Interpreter(checker).call(sub, arguments);
    return result ? checker.nodes().integer(*result, sub.results[0].type, span) : nullptr;
}

const Expression* foldFloatCall(Checker& checker, const Sub& sub, const Expressions& arguments, Span span) {
    // The arguments have been converted, so all are floats.
    std::vector<double> reals;
    for (const Expression* argument : arguments) reals.push_back(argument->real);
    const bool mayUseRom =
        checker.settings().floats != FloatChoice::Own && checker.machine().romFloats != RomFloats::None;
    const std::optional<double> result = calculateFloatSub(sub.name, reals, mayUseRom);
    if (!result) return nullptr;

    // As for `floats.ln(-1)`.
    if (std::isnan(*result)) return checker.fail(span, checker.report().excerpt(span) + " has no value");
    return checker.nodes().real(*result, span, Literal::No);
}

}  // namespace

// A sub without arguments could only give a constant by ignoring some state, so it is never folded.
const Expression* foldLibraryCall(Checker& checker, Sub& sub, const Expressions& arguments, Span span) {
    if (!sub.isLibrary || arguments.empty() || !std::ranges::all_of(arguments, &Expression::isConstant)) return nullptr;

    // Only these blocks have subs that are meant for constants. The interpreter finds out by itself which of `math` and
    // `strings` are pure.
    const std::string_view block = sub.parent->name;
    if (block == library::kMathBlock || block == library::kStringsBlock)
        return foldIntegerCall(checker, sub, arguments, span);
    if (block == library::kFloatsBlock) return foldFloatCall(checker, sub, arguments, span);
    return nullptr;
}

}  // namespace poly8::sema
