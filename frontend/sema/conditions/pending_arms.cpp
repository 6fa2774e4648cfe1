// What a condition needs is found from its words, and from those of the sub's declarations that they name in turn.
// That may be too much, which only changes the order.
#include "frontend/sema/conditions/pending_arms.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/conditions.hpp"
#include "frontend/syntax/written_names.hpp"

namespace poly8::sema {
namespace {

void collectNames(const ast::Statement& statement, std::vector<ast::Identifier>& names) {
    using Kind = ast::StatementKind;
    switch (statement.kind) {
        case Kind::Variables:
            for (const ast::Identifier& name : statement.as<ast::Variables>().names) names.push_back(name);
            break;
        case Kind::Enum: names.push_back(statement.as<ast::Enum>().name); break;
        case Kind::Struct: names.push_back(statement.as<ast::Struct>().name); break;
        case Kind::Sub: names.push_back(statement.as<ast::Sub>().name); break;
        case Kind::Label: names.push_back(statement.as<ast::Label>().name); break;
        case Kind::Alias: names.push_back(statement.as<ast::Alias>().name); break;
        case Kind::DistinctType: names.push_back(statement.as<ast::DistinctType>().name); break;
        default: break;
    }

    for (const ast::Statements* body : nestedBodies(statement))
        for (const ast::Statement* nested : *body) collectNames(*nested, names);
}

// Of both arms, at any depth.
std::vector<ast::Identifier> namesDeclaredIn(const ast::Conditional& conditional) {
    std::vector<ast::Identifier> names;
    collectNames(conditional, names);
    return names;
}

// `Kind::BAT` is declared by the enum `Kind`.
std::string_view withoutMember(std::string_view name) { return name.substr(0, name.find("::")); }

}  // namespace

void PendingArms::add(const ast::Conditional& conditional) {
    all.push_back(&conditional);
    for (const ast::Identifier& name : namesDeclaredIn(conditional)) {
        std::vector<const ast::Conditional*>& those = declarers[withoutMember(name.text)];
        if (those.empty() || those.back() != &conditional) those.push_back(&conditional);
    }
}

void PendingArms::decideAll() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t i = 0; i < all.size(); i++) decideOne(*all[i]);
}

void PendingArms::decideOne(const ast::Conditional& conditional) {
    if (!started.insert(&conditional).second) return;
    declareWhatIsNamedIn(conditional.condition->span);

    if (const std::optional<bool> holds = decide(checker, *conditional.condition)) {
        checker.conditions[{&scope, &conditional}] = *holds;
        declare.arm(*holds ? conditional.body : conditional.otherwise);
    } else {
        for (const ast::Identifier& name : namesDeclaredIn(conditional)) declare.poisoned(name);
    }
}

void PendingArms::declareWhatIsNamedIn(Span text) {
    if (!checker.canGoDeeper(text)) return;
    const ScopedDepth deeper = checker.goDeeper();

    for (const auto [name, qualifier] : syntax::namesWrittenIn(text, checker.sources())) {
        // After a dot, a name is the sub's own only in `main.start.LIMIT`.
        if (!qualifier.empty() && qualifier != scope.name) continue;

        // An arm that is taken may bring further `%if`s that declare the name.
        while (auto those = declarers.extract(withoutMember(name)))
            for (const ast::Conditional* conditional : those.mapped()) decideOne(*conditional);
        declare.early(name);

        const auto found = scope.byName.find(name);
        const ast::Statement* declaration = found != scope.byName.end() ? found->second->syntax : nullptr;
        const bool isInBody = declaration != nullptr && declaration != scope.syntax;
        if (!isInBody || !searched.insert(declaration).second) continue;

        // A loop's body has no say in its variable.
        Span declaring = declaration->span;
        if (declaration->kind == ast::StatementKind::For) declaring.end = declaration->as<ast::For>().over->span.end;
        declareWhatIsNamedIn(declaring);
    }
}

}  // namespace poly8::sema
