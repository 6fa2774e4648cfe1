// Tells the cloner, at each place in a generic, whether a name is a type variable or is hidden by an inner declaration.
// Each name has a stack of meanings, and a log of the additions undoes them when a scope is left.
//
// In Prog8 a sub is one scope: a name is visible in all of it, wherever it is declared, even within an `if` or a loop.
// So all of a sub's names are added before any of its statements is cloned. Most get an empty Meaning, since all that
// matters of a variable or a label is that it hides a type variable.
#include "specializer/visible_names.hpp"

#include "frontend/sema/syntax_queries.hpp"

namespace poly8::specializer {

void VisibleNames::addTypeVariables(std::span<const ast::Identifier> variables, const Bindings& bindings) {
    for (size_t i = 0; i < variables.size(); i++)
        add(variables[i].text, bindings.empty() ? Meaning{} : Meaning{.replacement = Replacement{bindings[i]}});
}

void VisibleNames::addDeclarations(const ast::Sub& sub, std::span<const uint32_t> subNumbers) {
    const size_t scopeStart = mark();
    auto number = subNumbers.begin();
    for (const ast::Parameter& parameter : sub.parameters) {
        const bool isBound = parameter.type->base == ast::BaseType::Sub && number != subNumbers.end();
        add(parameter.name.text, isBound ? Meaning{.replacement = Replacement{.subNumber = *number++}} : Meaning{});
    }

    // An alias may come before its target, so the aliases are followed once all the names are known.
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
        case Kind::Enum:
            // An enum's name gives way to anything else of that name.
            if (const std::string_view name = statement.as<ast::Enum>().name.text; !declares(name))
                add(name, {.isEnum = true});
            break;
        case Kind::Conditional: {
            // Which arm is taken is not known here, so the names of both count. An alias there must stay a declaration,
            // which only that of a sub parameter cannot.
            std::vector<const ast::Alias*> inArms;
            for (const auto* arm :
                 {&statement.as<ast::Conditional>().body, &statement.as<ast::Conditional>().otherwise})
                for (const ast::Statement* nested : *arm) addStatement(*nested, inArms);
            for (const ast::Alias* alias : inArms)
                if (replacementFor(alias->target[0].text).value_or(Replacement{}).subNumber != 0)
                    aliases.push_back(alias);
            return;
        }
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
            // `for ubyte i in ...` declares `i`. Without a type, a loop uses a name that is already visible.
            const auto& loop = statement.as<ast::For>();
            const bool declaresIt = loop.type != nullptr && loop.passing == ast::Passing::Value;
            if (declaresIt && loop.variable->kind == ast::ExpressionKind::Name) add(loop.variable->text, {});
            break;
        }
        default: break;
    }

    // These are the bodies of `if`, of loops and the like. A nested sub is a scope of its own, and is not among them.
    for (const ast::Statements* body : sema::nestedBodies(statement))
        for (const ast::Statement* nested : *body) addStatement(*nested, aliases);
}

std::vector<std::pair<std::string_view, Replacement>> VisibleNames::hiddenBy(const ast::Statements& statements) const {
    // Nearly no generic hides a variable, and this spares the others a second walk over each arm.
    if (!hasHiddenVariable) return {};

    VisibleNames declared;
    std::vector<const ast::Alias*> aliases;
    for (const ast::Statement* statement : statements) declared.addStatement(*statement, aliases);

    std::vector<std::pair<std::string_view, Replacement>> hidden;
    for (const std::string_view name : declared.order) {
        const auto found = meanings.find(name);
        if (found == meanings.end() || found->second.size() < 2 || replacementFor(name)) continue;
        const std::optional<Replacement>& outer = found->second[found->second.size() - 2].replacement;
        if (outer && outer->subNumber == 0) hidden.emplace_back(name, *outer);
    }
    return hidden;
}

bool VisibleNames::isDeclaredTwice(std::string_view name, size_t scopeStart) const {
    const std::vector<Meaning>& all = meanings.at(name);
    return all.size() > 1 && all[all.size() - 2].position >= scopeStart && !all[all.size() - 2].isEnum;
}

// Gives each alias of a variable or a sub parameter the same replacement. Aliases may name each other in any order:
//
//     alias Sum = Number
//     alias Number = T
//
// So types are passed from each target to its aliases, with a worklist. An alias has one target and is reached at most
// once, and a cycle of aliases has no type to start from.
void VisibleNames::followAliases(const std::vector<const ast::Alias*>& aliases, size_t scopeStart) {
    std::unordered_map<std::string_view, std::vector<std::string_view>> aliasesOf;
    std::vector<std::string_view> worklist;  // names that have a type
    for (const ast::Alias* alias : aliases) {
        // A dotted name is no type variable. An alias that gets a type is removed by the cloner, so one whose name is
        // declared twice gets none, and stays for the checker to report.
        if (alias->target.size() != 1 || isDeclaredTwice(alias->name.text, scopeStart)) continue;

        const std::string_view target = alias->target[0].text;
        if (!aliasesOf.contains(target) && replacementFor(target)) worklist.push_back(target);
        aliasesOf[target].push_back(alias->name.text);
    }

    for (size_t next = 0; next < worklist.size(); next++) {
        const std::string_view target = worklist[next];
        for (const std::string_view name : aliasesOf[target]) {
            meanings.at(name).back().replacement = replacementFor(target);
            worklist.push_back(name);
        }
    }
}

void VisibleNames::forgetSince(size_t mark) {
    while (order.size() > mark) {
        meanings.at(order.back()).pop_back();
        order.pop_back();
    }
}

bool VisibleNames::isGeneric(std::string_view name) const { return declares(name) && find(name)->isGeneric; }

std::optional<Replacement> VisibleNames::replacementFor(std::string_view name) const {
    const Meaning* meaning = find(name);
    return meaning != nullptr ? meaning->replacement : std::nullopt;
}

const VisibleNames::Meaning* VisibleNames::find(std::string_view name) const {
    const auto found = meanings.find(name);
    return found != meanings.end() && !found->second.empty() ? &found->second.back() : nullptr;
}

void VisibleNames::add(std::string_view name, Meaning meaning) {
    hasHiddenVariable |= replacementFor(name).has_value();
    meaning.position = order.size();
    meanings[name].push_back(meaning);
    order.push_back(name);
}

}  // namespace poly8::specializer
