// `f(a < b, c > (d))` is parsed as if `a<b, c>(d)` were a call with type arguments. Where `a` is no generic, the list
// gets its two comparisons back, with the operators around them bound as their precedence says.
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

using Kind = ast::ExpressionKind;

// The operators between a list's item and the supposed call, outermost first.
struct Step {
    const ast::Expression* node;
    size_t operand;  // the one that leads to the call
};

class Splitter {
public:
    explicit Splitter(Checker& owner) : checker(owner) {}

    void add(ast::Expression* item, ast::Expressions& items) {
        std::vector<Step> steps;
        const ast::Expression* call = findFalseCall(*item, steps);
        if (call == nullptr) {
            items.push_back(item);
            return;
        }
        const std::vector<ast::TypeName*>& names = call->types;
        add(leftItem(call->operands[0], nameOf(*names.front()), steps), items);
        for (size_t i = 1; i + 1 < names.size(); i++) items.push_back(nameOf(*names[i]));
        call->operands[1]->parenthesized = true;
        add(rightItem(nameOf(*names.back()), call->operands[1], steps), items);
    }

private:
    bool isFalseCall(const ast::Expression& call) {
        if (call.kind != Kind::Call || call.types.size() < 2 || call.operands.size() != 2) return false;
        for (const ast::TypeName* type : call.types)
            if (type->base != ast::BaseType::Named || type->pointerDepth != 0 || !type->arguments.empty()) return false;
        const ast::Path path = pathOf(*call.operands[0]);
        const Symbol* callee = path.empty() ? nullptr : checker.peek(path);
        return callee == nullptr || (!callee->is(SymbolKind::GenericSub) && !callee->is(SymbolKind::Overload));
    }

    const ast::Expression* findFalseCall(const ast::Expression& node, std::vector<Step>& steps) {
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

    static bool bindsTighterThanComparison(const ast::Expression& node) {
        if (node.kind == Kind::Prefix) return node.op != Operator::Not;
        return node.kind == Kind::Binary && node.op < Operator::Less;
    }

    static bool standsBefore(const Step& step) { return step.node->kind == Kind::Prefix || step.operand == 1; }

    ast::Expression* rebuilt(const Step& step, ast::Expression* operand) {
        auto* node = checker.arena.make<ast::Expression>(*step.node);
        node->operands[step.operand] = operand;
        node->span = standsBefore(step) ? join(node->span, operand->span) : join(operand->span, node->span);
        return node;
    }

    ast::Expression* comparison(ast::Expression* left, Operator op, ast::Expression* right) {
        return checker.arena.make<ast::Expression>(ast::Expression{
            .kind = Kind::Binary, .op = op, .span = join(left->span, right->span), .operands = {left, right}});
    }

    // Applies the operators of one side, innermost first: those that bind tighter than a comparison, or the others.
    ast::Expression* wrapped(ast::Expression* operand, const std::vector<Step>& steps, bool before, bool tighter) {
        for (auto step = steps.rbegin(); step != steps.rend(); ++step)
            if (standsBefore(*step) == before && bindsTighterThanComparison(*step->node) == tighter)
                operand = rebuilt(*step, operand);
        return operand;
    }

    ast::Expression* leftItem(ast::Expression* left, ast::Expression* right, const std::vector<Step>& steps) {
        return wrapped(comparison(wrapped(left, steps, true, true), Operator::Less, right), steps, true, false);
    }

    ast::Expression* rightItem(ast::Expression* left, ast::Expression* right, const std::vector<Step>& steps) {
        return wrapped(comparison(left, Operator::Greater, wrapped(right, steps, false, true)), steps, false, false);
    }

    ast::Expression* nameOf(const ast::TypeName& type) {
        ast::Expression* name = nullptr;
        for (const ast::Identifier& part : type.name) {
            ast::Expression next{.kind = Kind::Name, .span = join(type.name[0].span, part.span), .text = part.text};
            if (name != nullptr) {
                next.kind = Kind::Member;
                next.operands = {name};
            }
            name = checker.arena.make<ast::Expression>(std::move(next));
        }
        for (ast::Expression* index : type.dimensions) {
            if (index == nullptr) continue;
            name = checker.arena.make<ast::Expression>(
                ast::Expression{.kind = Kind::Index, .span = type.span, .operands = {name, index}});
        }
        return name;
    }

    Checker& checker;
};

}  // namespace

ast::Expressions Checker::listItems(std::span<ast::Expression* const> written) {
    ast::Expressions items;
    items.reserve(written.size());
    Splitter splitter(*this);
    for (ast::Expression* item : written) splitter.add(item, items);
    return items;
}

}  // namespace poly8::sema
