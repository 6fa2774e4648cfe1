#include "specializer/cloner.hpp"

#include <ranges>
#include <span>
#include <utility>

namespace poly8::specializer {
namespace {

class Cloner {
public:
    explicit Cloner(Arena& storage) : arena(storage) {}

    // With no bindings, the variables are those of a nested generic: they stay, and hide the outer ones.
    template <typename Declaration>
    Declaration* copyGeneric(const Declaration& original, const Bindings& bindings) {
        const size_t outer = variables.size();
        for (size_t i = 0; i < original.typeVariables.size(); i++)
            variables.push_back({original.typeVariables[i].text, bindings.empty() ? nullptr : bindings[i]});
        auto* made = arena.make<Declaration>(original);
        visitParts(*made);
        variables.resize(outer);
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
            case Kind::Variables: return copy(statement, &ast::Variables::type, &ast::Variables::values);
            case Kind::Enum: return copy(statement, &ast::Enum::members);
            case Kind::DistinctType:
                mentions.declared.insert(statement->as<ast::DistinctType>().name.text);
                return copy(statement, &ast::DistinctType::base);
            case Kind::Struct:
                mentions.declared.insert(statement->as<ast::Struct>().name.text);
                statement = copyGeneric(statement->as<ast::Struct>(), {});
                return;
            case Kind::Sub: statement = copyGeneric(statement->as<ast::Sub>(), {}); return;
            case Kind::Alias:
                mentions.declared.insert(statement->as<ast::Alias>().name.text);
                for (const ast::Identifier& part : statement->as<ast::Alias>().target)
                    mentions.words.push_back(part.text);
                return;
            case Kind::Assembly: return mentions.assembly.push_back(statement->as<ast::Assembly>().text);
            case Kind::Break:
            case Kind::Continue:
            case Kind::Label:
            case Kind::Block: return;
        }
    }

    size_t size = 0;
    Mentions mentions;

private:
    struct Variable {
        std::string_view name;
        const Type* type = nullptr;
    };

    const Variable* variableNamed(std::string_view name) const {
        for (size_t i = variables.size(); i-- > 0;)
            if (variables[i].name == name) return &variables[i];
        return nullptr;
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

    void visit(ast::Parameter& parameter) { visit(parameter.type); }
    void visit(ast::Requirement& requirement) { visit(requirement.type); }
    void visit(ast::Enum::Member& member) { visit(member.value); }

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
        const bool isPlainName = original->name.size() == 1 && original->arguments.empty();
        const Variable* variable = isPlainName ? variableNamed(original->name[0].text) : nullptr;
        if (variable == nullptr && original->base == ast::BaseType::Named) mentions.types.push_back(original);
        original = arena.make<ast::TypeName>(*original);
        visit(original->arguments);
        visit(original->dimensions);
        if (variable != nullptr && variable->type != nullptr) substitute(*original, *variable->type);
    }

    void visit(ast::Expression*& original) {
        if (original == nullptr) return;
        size++;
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
        // In `f(a < b, c > (d))` the supposed types may be variables.
        if (original->kind != ast::ExpressionKind::Call || original->types.size() < 2) return;
        for (const ast::TypeName* type : std::span(mentions.types).subspan(typesBefore))
            mentions.words.push_back(type->name.back().text);
        mentions.types.resize(typesBefore);
    }

    // sizeof(T)
    void visitName(ast::Expression*& name) {
        const Variable* variable = variableNamed(name->text);
        if (variable == nullptr || variable->type == nullptr) return;
        auto* type = arena.make<ast::TypeName>(ast::TypeName{.span = name->span});
        substitute(*type, *variable->type);
        name = arena.make<ast::Expression>(
            ast::Expression{.kind = ast::ExpressionKind::Type, .span = name->span, .types = {type}});
    }

    Arena& arena;
    std::vector<Variable> variables;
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
