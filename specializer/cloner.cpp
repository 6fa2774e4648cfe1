#include "specializer/cloner.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "frontend/sema/syntax_queries.hpp"
#include "specializer/visible_names.hpp"

namespace poly8::specializer {
namespace {

constexpr size_t kCharactersPerNode = 32;  // of a string or of assembly

class Cloner {
public:
    explicit Cloner(Arena& storage) : arena(storage) {}

    // With no bindings, the variables are those of a nested generic: they stay, and hide the outer ones.
    template <typename Declaration>
    Declaration* copyGeneric(const Declaration& original, const Bindings& bindings) {
        const size_t outer = names.mark();
        names.addTypeVariables(original.typeVariables, bindings);
        auto* made = arena.make<Declaration>(original);
        visitParts(*made);
        names.forgetSince(outer);
        if (!bindings.empty()) made->typeVariables.clear();
        return made;
    }

    void visit(ast::Statement*& statement) {
        using Kind = ast::StatementKind;
        size++;
        switch (statement->kind) {
            case Kind::Assignment: return copy(statement, &ast::Assignment::targets, &ast::Assignment::values);
            case Kind::CallStatement: return copy(statement, &ast::CallStatement::call);
            case Kind::If: return copy(statement, &ast::If::condition, &ast::If::body, &ast::If::otherwise);
            case Kind::While: return copy(statement, &ast::While::condition, &ast::While::body);
            case Kind::DoUntil: return copy(statement, &ast::DoUntil::body, &ast::DoUntil::condition);
            case Kind::Repeat: return copy(statement, &ast::Repeat::count, &ast::Repeat::body);
            case Kind::Unroll: return copy(statement, &ast::Unroll::count, &ast::Unroll::body);
            case Kind::For:
                return copy(statement, &ast::For::type, &ast::For::variable, &ast::For::over, &ast::For::step,
                            &ast::For::body);
            case Kind::When: return copy(statement, &ast::When::value, &ast::When::choices);
            case Kind::On: return copy(statement, &ast::On::index, &ast::On::targets, &ast::On::otherwise);
            case Kind::Goto: return copy(statement, &ast::Goto::target);
            case Kind::Return: return copy(statement, &ast::Return::values);
            case Kind::Defer: return copy(statement, &ast::Defer::body);
            case Kind::Group: return copy(statement, &ast::Group::body);
            case Kind::Directive: return copy(statement, &ast::Directive::arguments);
            case Kind::Variables:
                size += statement->as<ast::Variables>().names.size() + statement->as<ast::Variables>().tags.size();
                return copy(statement, &ast::Variables::type, &ast::Variables::values, &ast::Variables::extents);
            case Kind::Enum: return copy(statement, &ast::Enum::members);
            case Kind::DistinctType: return copy(statement, &ast::DistinctType::base);
            case Kind::Struct: statement = copyGeneric(statement->as<ast::Struct>(), {}); return;
            case Kind::Sub: statement = copyNested(statement->as<ast::Sub>()); return;
            case Kind::Alias: return visitAlias(statement);
            case Kind::Assembly: {
                const Span text = statement->as<ast::Assembly>().text;
                size += (text.end - text.begin) / kCharactersPerNode;
                return mentions.assembly.push_back(text);
            }
            case Kind::Break:
            case Kind::Continue:
            case Kind::Label:
            case Kind::Block: return;
        }
    }

    size_t size = 0;
    Mentions mentions;

private:
    // In a nested sub `T[]` is an array parameter too, which must be marked while T can still be told from a written
    // type.
    ast::Sub* copyNested(const ast::Sub& original) {
        ast::Sub* made = copyGeneric(original, {});
        for (size_t i = 0; i < made->parameters.size() && made->subKind == ast::SubKind::Plain; i++) {
            const ast::TypeName& written = *original.parameters[i].type;
            ast::TypeName& type = *made->parameters[i].type;
            const bool takesAnyLength = written.dimensions.size() == 1 && written.dimensions[0] == nullptr;
            const bool standsForArray = type.base == ast::BaseType::Substituted && !written.name.empty() &&
                                        names.typeOf(written.name[0].text)->isAnyArray();
            type.isArrayParameter |= standsForArray || (takesAnyLength && isSubstituted(type));
        }
        return made;
    }

    static bool isSubstituted(const ast::TypeName& type) {
        return type.base == ast::BaseType::Substituted ||
               std::ranges::any_of(type.arguments, [](const ast::TypeName* each) { return isSubstituted(*each); });
    }

    // An alias of a type variable is replaced wherever it is used, so nothing is left to declare.
    void visitAlias(ast::Statement*& statement) {
        const auto& alias = statement->as<ast::Alias>();
        size += alias.target.size();
        for (const ast::Identifier& part : alias.target) mentions.words.push_back(part.text);
        if (names.typeOf(alias.name.text) == nullptr) return;

        statement = arena.make<ast::Group>();
        statement->span = alias.span;
    }

    template <typename Node, typename... Parts>
    void copy(ast::Statement*& statement, Parts Node::*... parts) {
        auto* made = arena.make<Node>(statement->as<Node>());
        (visit(made->*parts), ...);
        statement = made;
    }

    template <typename Item>
    void visit(std::vector<Item>& items) {
        for (Item& item : items) visit(item);
    }

    void visit(ast::Parameter& parameter) {
        size += parameter.tags.size();
        visit(parameter.type);
        visit(parameter.extents);
    }

    void visit(ast::ExtentTag& tag) { visit(tag.amount); }
    void visit(ast::Requirement& requirement) { visit(requirement.type); }

    void visit(ast::Enum::Member& member) {
        size++;
        visit(member.value);
    }

    void visit(ast::When::Choice& choice) {
        visit(choice.values);
        visit(choice.body);
    }

    void visitParts(ast::Sub& sub) {
        visit(sub.parameters);
        visit(sub.results);
        visit(sub.requirements);
        visit(sub.address);
        visit(sub.bank);
        sub.isReentrant |= sub.subKind == ast::SubKind::Plain || sub.subKind == ast::SubKind::Case;

        // The signature is outside the sub's scope, so its declarations hide names only from here on.
        names.addDeclarations(sub);
        visit(sub.body);
    }

    void visitParts(ast::Struct& declared) {
        for (ast::Variables*& field : declared.fields) {
            ast::Statement* line = field;
            visit(line);
            field = static_cast<ast::Variables*>(line);
        }
    }

    static void substitute(ast::TypeName& written, const Type& type) {
        written.base = ast::BaseType::Substituted;
        written.substitute = type.id;
        written.name.clear();
    }

    void visit(ast::TypeName*& original) {
        if (original == nullptr) return;
        size++;
        const bool isNamed = original->base == ast::BaseType::Named;
        const bool isPlainName = isNamed && original->name.size() == 1 && original->arguments.empty();
        const Type* type = isPlainName ? names.typeOf(original->name[0].text) : nullptr;
        if (isNamed && !names.declares(original->name[0].text)) mentions.types.push_back(original);

        original = arena.make<ast::TypeName>(*original);
        visit(original->arguments);
        visit(original->dimensions);
        if (type != nullptr) substitute(*original, *type);
    }

    void visit(ast::Expression*& original) {
        if (original == nullptr) return;
        size += 1 + original->characters.size() / kCharactersPerNode;
        const bool isName = original->kind == ast::ExpressionKind::Name;
        if (isName || original->kind == ast::ExpressionKind::Member) mentions.words.push_back(original->text);
        if (isName) return visitName(original);
        ast::Expressions operands = original->operands;
        visit(operands);
        if (operands == original->operands && original->types.empty()) return;
        original = arena.make<ast::Expression>(*original);
        original->operands = std::move(operands);
        const size_t typesBefore = mentions.types.size();
        visit(original->types);
        const bool mayBeComparisons =
            original->kind == ast::ExpressionKind::Call && original->types.size() > 1 && original->operands.size() == 2;
        if (mayBeComparisons) setAside(*original, typesBefore);
    }

    // In `f(a < b, c > (d))` the supposed types may be variables, unless `a` is a generic.
    void setAside(const ast::Expression& call, size_t firstType) {
        const ast::Path callee = sema::pathOf(*call.operands[0]);
        if (callee.size() == 1 && names.isGeneric(callee[0].text)) return;

        const std::span types = std::span(mentions.types).subspan(firstType);
        for (const ast::TypeName* type : types) mentions.words.push_back(type->name.back().text);
        if (!callee.empty() && !names.declares(callee[0].text))
            mentions.supposedCalls.push_back({callee, {types.begin(), types.end()}});
        mentions.types.resize(firstType);
    }

    // sizeof(T)
    void visitName(ast::Expression*& name) {
        const Type* bound = names.typeOf(name->text);
        if (bound == nullptr) return;
        auto* type = arena.make<ast::TypeName>(ast::TypeName{.span = name->span});
        substitute(*type, *bound);
        name = arena.make<ast::Expression>(
            ast::Expression{.kind = ast::ExpressionKind::Type, .span = name->span, .types = {type}});
    }

    Arena& arena;
    VisibleNames names;
};

template <typename Declaration>
Declaration* cloneCounting(const Declaration& generic, const Bindings& bindings, Arena& arena, size_t& size) {
    Cloner cloner(arena);
    Declaration* made = cloner.copyGeneric(generic, bindings);
    size += cloner.size;
    return made;
}

}  // namespace

ast::Sub* clone(const ast::Sub& generic, const Bindings& bindings, Arena& arena, size_t& size) {
    ast::Sub* made = cloneCounting(generic, bindings, arena, size);
    made->subKind = ast::SubKind::Plain;
    made->requirements.clear();
    return made;
}

ast::Struct* clone(const ast::Struct& generic, const Bindings& bindings, Arena& arena, size_t& size) {
    return cloneCounting(generic, bindings, arena, size);
}

Mentions mentionsIn(const ast::Statement& generic, Arena& arena) {
    Cloner cloner(arena);
    if (generic.kind == ast::StatementKind::Sub)
        cloner.copyGeneric(generic.as<ast::Sub>(), {});
    else
        cloner.copyGeneric(generic.as<ast::Struct>(), {});
    return std::move(cloner.mentions);
}

}  // namespace poly8::specializer
