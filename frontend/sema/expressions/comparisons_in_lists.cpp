// The parser has taken the false call for one operand, and has applied the operators around it to all of it. They are
// dealt out again to the two comparisons, by their side of the call and by their precedence:
//
//     as parsed, one item      not (x + (a<b, c>(d) * 2))
//     restored, two items      not ((x + a) < b),   c > ((d) * 2)
//
// An operator before the call goes to the first item, and one after it to the last. If it binds tighter than a
// comparison, it goes inside, to `a` or to `(d)`; otherwise it takes the whole comparison. The new nodes are made in
// the arena.
//
// Terms. `names().peek` looks up a name without reporting anything or counting as a use. A *false call* is one with
// type arguments that the parser has built from two comparisons.
#include "frontend/sema/expressions/comparisons_in_lists.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/generics/type_arguments.hpp"

namespace poly8::sema {
namespace {

using Kind = ast::ExpressionKind;

enum class Side : uint8_t { BeforeCall, AfterCall };
enum class Binding : uint8_t { TighterThanComparison, Looser };

// One of the operators between a list's item and the false call in it.
struct Step {
    const ast::Expression* node;  // a Prefix, a Binary or a Cast
    size_t operand;               // the one that leads to the call

    Side side() const { return node->kind == Kind::Prefix || operand == 1 ? Side::BeforeCall : Side::AfterCall; }

    // `not` and `as` are looser, like the logical operators and the comparisons themselves.
    Binding binding() const {
        const Operator op = node->op;
        const bool isTightPrefix = node->kind == Kind::Prefix && op != Operator::Not;
        const bool isTightBinary = node->kind == Kind::Binary && (isArithmetic(op) || isShift(op) || isBitwise(op));
        return isTightPrefix || isTightBinary ? Binding::TighterThanComparison : Binding::Looser;
    }
};

using Steps = std::vector<Step>;  // the outermost first

class Splitter {
public:
    explicit Splitter(Checker& owner) : checker(owner) {}

    // Appends the item, or the items that it stands for. The first and the last may hold further false calls.
    void append(ast::Expression* item, ast::Expressions& items) {
        Steps steps;
        const ast::Expression* call = findFalseCall(*item, steps);
        if (call == nullptr) {
            items.push_back(item);
            return;
        }

        // In `a < b, m, c > (d)`, the names between the first and the last are items of their own.
        const std::vector<ast::TypeName*>& names = call->types;
        append(firstItem(call->operands[0], asValue(checker, *names.front()), steps), items);
        for (size_t i = 1; i + 1 < names.size(); i++) items.push_back(asValue(checker, *names[i]));

        // The call's parentheses were really those of its one argument.
        ast::Expression* argument = call->operands[1];
        // The mark also stops findFalseCall from searching the argument again when `append` gets the last item: a comma
        // inside those parentheses is not this list's.
        argument->parenthesized = true;
        append(lastItem(asValue(checker, *names.back()), argument, steps), items);
    }

private:
    // Only `a<b, c>(d)` has a second reading. With one type there is no comma to split at, and several arguments cannot
    // be one value in parentheses. A Call's operands are the callee and then the arguments.
    bool isFalseCall(const ast::Expression& call) {
        if (call.kind != Kind::Call || call.types.size() < 2 || call.operands.size() != 2) return false;
        if (!std::ranges::all_of(call.types, couldBeValue)) return false;

        const Symbol* callee = checker.names().peek(*call.operands[0]);
        // A name that stands for nothing is read as a value too, and gets its error as one.
        return callee == nullptr || !isGenericCallee(*callee);
    }

    // The leftmost false call, with the way to it in `steps`. A comma inside parentheses or brackets is not this
    // list's, so the search goes only through operators.
    const ast::Expression* findFalseCall(const ast::Expression& node, Steps& steps) {
        if (node.parenthesized) return nullptr;
        if (isFalseCall(node)) return &node;
        if (node.kind != Kind::Binary && node.kind != Kind::Prefix && node.kind != Kind::Cast) return nullptr;

        for (size_t i = 0; i < node.operands.size(); i++) {
            steps.push_back({&node, i});
            if (const ast::Expression* call = findFalseCall(*node.operands[i], steps)) return call;
            steps.pop_back();
        }
        return nullptr;
    }

    // `... a < b`
    ast::Expression* firstItem(ast::Expression* left, ast::Expression* right, const Steps& steps) {
        left = applySteps(left, steps, Side::BeforeCall, Binding::TighterThanComparison);
        return applySteps(comparison(left, Operator::Less, right), steps, Side::BeforeCall, Binding::Looser);
    }

    // `c > (d) ...`
    ast::Expression* lastItem(ast::Expression* left, ast::Expression* right, const Steps& steps) {
        right = applySteps(right, steps, Side::AfterCall, Binding::TighterThanComparison);
        return applySteps(comparison(left, Operator::Greater, right), steps, Side::AfterCall, Binding::Looser);
    }

    // Applies to `operand` copies of the operators of one side and one binding, the innermost first.
    ast::Expression* applySteps(ast::Expression* operand, const Steps& steps, Side side, Binding binding) {
        for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
            if (step->side() != side || step->binding() != binding) continue;

            ast::Expression* node = make(*step->node);
            node->operands[step->operand] = operand;
            node->span = side == Side::BeforeCall ? join(node->span, operand->span) : join(operand->span, node->span);
            operand = node;
        }
        return operand;
    }

    ast::Expression* comparison(ast::Expression* left, Operator op, ast::Expression* right) {
        return make({.kind = Kind::Binary, .op = op, .span = join(left->span, right->span), .operands = {left, right}});
    }

    ast::Expression* make(ast::Expression node) { return checker.arena().make<ast::Expression>(std::move(node)); }

    Checker& checker;
};

}  // namespace

ast::Expressions listItems(Checker& checker, std::span<ast::Expression* const> written) {
    ast::Expressions items;
    items.reserve(written.size());

    Splitter splitter(checker);
    for (ast::Expression* item : written) splitter.append(item, items);
    return items;
}

}  // namespace poly8::sema
