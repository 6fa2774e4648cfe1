#include "specializer/visible_names.hpp"

#include "frontend/sema/syntax_queries.hpp"

namespace poly8::specializer {

void VisibleNames::addTypeVariables(std::span<const ast::Identifier> variables, const Bindings& bindings) {
    for (size_t i = 0; i < variables.size(); i++)
        add(variables[i].text, {.type = bindings.empty() ? nullptr : bindings[i]});
}

void VisibleNames::addDeclarations(const ast::Sub& sub) {
    const size_t scopeStart = mark();
    for (const ast::Parameter& parameter : sub.parameters) add(parameter.name.text, {});

    std::vector<const ast::Alias*> aliases;
    for (const ast::Statement* statement : sub.body) addStatement(*statement, aliases);
    followAliases(aliases, scopeStart);
}

void VisibleNames::addStatement(const ast::Statement& statement, std::vector<const ast::Alias*>& aliases) {
    using Kind = ast::StatementKind;
    switch (statement.kind) {
        case Kind::Variables:
            for (const ast::Identifier& name : statement.as<ast::Variables>().names) add(name.text, {});
            break;
        case Kind::Label: add(statement.as<ast::Label>().name.text, {}); break;
        case Kind::Struct: add(statement.as<ast::Struct>().name.text, {}); break;
        case Kind::DistinctType: add(statement.as<ast::DistinctType>().name.text, {}); break;
        case Kind::Sub: {
            const auto& sub = statement.as<ast::Sub>();
            add(sub.name.text, {.isGeneric = !sub.typeVariables.empty()});
            break;
        }
        case Kind::Alias:
            aliases.push_back(&statement.as<ast::Alias>());
            add(aliases.back()->name.text, {});
            break;
        case Kind::For: {
            // Without a type, a loop uses a name that is already visible.
            const auto& loop = statement.as<ast::For>();
            if (loop.type != nullptr && loop.variable->kind == ast::ExpressionKind::Name) add(loop.variable->text, {});
            break;
        }
        default: break;
    }

    for (const ast::Statements* body : sema::nestedBodies(statement))
        for (const ast::Statement* nested : *body) addStatement(*nested, aliases);
}

// Aliases may name each other in any order. One whose name is declared twice stays, for the checker to report.
void VisibleNames::followAliases(const std::vector<const ast::Alias*>& aliases, size_t scopeStart) {
    std::unordered_map<std::string_view, std::vector<std::string_view>> byTarget;
    std::vector<std::string_view> typed;
    for (const ast::Alias* alias : aliases) {
        const std::vector<Meaning>& all = meanings.at(alias->name.text);
        const bool isDeclaredTwice = all.size() > 1 && all[all.size() - 2].position >= scopeStart;
        if (isDeclaredTwice || alias->target.size() != 1) continue;

        const std::string_view target = alias->target[0].text;
        if (!byTarget.contains(target) && typeOf(target) != nullptr) typed.push_back(target);
        byTarget[target].push_back(alias->name.text);
    }

    for (size_t next = 0; next < typed.size(); next++) {
        const std::string_view target = typed[next];
        for (const std::string_view name : byTarget[target]) {
            meanings.at(name).back().type = typeOf(target);
            typed.push_back(name);
        }
    }
}

void VisibleNames::forgetSince(size_t mark) {
    for (; order.size() > mark; order.pop_back()) meanings.at(order.back()).pop_back();
}

bool VisibleNames::isGeneric(std::string_view name) const { return declares(name) && find(name)->isGeneric; }

const Type* VisibleNames::typeOf(std::string_view name) const {
    const Meaning* meaning = find(name);
    return meaning != nullptr ? meaning->type : nullptr;
}

const VisibleNames::Meaning* VisibleNames::find(std::string_view name) const {
    const auto found = meanings.find(name);
    return found != meanings.end() && !found->second.empty() ? &found->second.back() : nullptr;
}

void VisibleNames::add(std::string_view name, Meaning meaning) {
    meaning.position = order.size();
    meanings[name].push_back(meaning);
    order.push_back(name);
}

}  // namespace poly8::specializer
