// Substitutes types for type variables in a generic's syntax tree. With T = word:
//
//     sub half(T value) -> T generic(T) {          sub half(word value) -> word reentrant {
//         alias Number = T                             { }
//         Number result = value / 2            ->      word result = value / 2
//         return result + sizeof(T)                    return result + sizeof(word)
//     }                                            }
//
// The type that goes in is not a name but a Substituted node, which holds the checker's number for it. A name could
// mean something else within the generic, or not be visible there at all. The substitution respects scopes: an inner
// declaration of `T` hides the variable, which VisibleNames keeps track of. Likewise the constant N
// becomes `8 as ubyte`, and the name of a sub parameter a Sub type with the number of its argument.
//
// Each `visit` takes a slot of the new tree, which still points to the original node. It copies the node if need be,
// and points the slot at the copy, so the original is never changed.
//
// The same walk measures the generic, for the limit on cloned nodes, and lists the names that it mentions. For that
// list alone (mentions.hpp), it is run without types and its copy is thrown away.
//
// The "checker" is the type checker, which gets the copy. A "case" is the body of an overload for one type, and
// SubKind::Plain is an ordinary `sub`. A `reentrant` sub keeps its scalars across a recursive call, where Prog8's are
// otherwise static.
#include "specializer/cloner.hpp"

#include <climits>
#include <span>
#include <utility>

#include "frontend/sema/syntax_queries.hpp"
#include "specializer/visible_names.hpp"

namespace poly8::specializer {
namespace {

// The measured size stands for the work and the memory that each specialization costs later stages. So nodes that the
// copy shares with the original count too, as does each declared name and tag, and a string or assembly counts as one
// more node for this many characters. Otherwise a generic with one huge string would pass the limit as tiny.
constexpr size_t kCharactersPerNode = 32;

class Cloner {
public:
    explicit Cloner(Arena& storage) : arena(storage) {}

    // Copies a sub or a struct. With no bindings, its own type variables stay, and only hide outer names: that is how a
    // generic nested in the one being specialized is copied.
    template <typename Declaration>
    Declaration* copyDeclaration(const Declaration& original, const Bindings& bindings,
                                 std::span<const uint32_t> subNumbers = {}) {
        const size_t outerScope = names.mark();
        names.addTypeVariables(original.typeVariables, bindings);
        auto* made = arena.make<Declaration>(original);
        if (!bindings.empty()) {
            made->typeVariables.clear();
            made->valueTypes.clear();
        }

        visit(made->valueTypes);
        visitParts(*made, subNumbers);
        names.forgetSince(outerScope);
        return made;
    }

    const ast::Expression* copyFormula(const Formula& formula, const Bindings& bindings) {
        names.addTypeVariables(formula.variables, bindings);
        auto* made = arena.make<ast::Expression>(*formula.expression);
        visit(made);
        return made;
    }

    size_t size() const { return nodes; }
    Mentions takeMentions() { return std::move(mentions); }

private:
    // ---- Declarations

    void visitParts(ast::Sub& sub, std::span<const uint32_t> subNumbers) {
        const bool isNested = std::exchange(isInSub, true);
        marksArrays = isNested && sub.subKind == ast::SubKind::Plain;
        visit(sub.parameters);
        marksArrays = false;
        visit(sub.results);
        visit(sub.requirements);
        visit(sub.address);
        visit(sub.bank);

        // The language gives each generic, each case and each sub nested in one its own scalars on a recursive call.
        // The copy no longer shows that it was one of these, so it is marked.
        if (sub.subKind == ast::SubKind::Plain || sub.subKind == ast::SubKind::Case) sub.isReentrant = true;

        // The signature is outside the sub's scope, so the sub's declarations hide names only from here on.
        const size_t scopeStart = names.mark();
        names.addDeclarations(sub, subNumbers);
        for (const ast::Parameter& parameter : sub.parameters)
            if (parameter.type->base == ast::BaseType::Sub && names.isDeclaredTwice(parameter.name.text, scopeStart) &&
                conditionalDepth == 0)
                mentions.redeclared.push_back(parameter.name);
        visit(sub.body);
    }

    // A field is reached only through its struct, so it hides no name.
    void visitParts(ast::Struct& declared, std::span<const uint32_t> /*subNumbers*/) {
        for (ast::Variables*& field : declared.fields) {
            ast::Statement* slot = field;
            visit(slot);
            field = static_cast<ast::Variables*>(slot);
        }
    }

    // `alias Number = T` makes `Number` a type variable too, which is replaced wherever it is used. Nothing is left to
    // declare, and the checker would not find `T`, so an empty pair of braces takes the statement's place.
    void visitAlias(ast::Statement*& slot) {
        const auto& alias = slot->as<ast::Alias>();
        nodes += alias.target.size();
        for (const ast::Identifier& part : alias.target) mentions.words.push_back(part.text);

        const auto target = alias.target.size() == 1 ? names.replacementFor(alias.target[0].text) : std::nullopt;
        if (names.replacementFor(alias.name.text))
            slot = arena.make<ast::Group>();
        else if (target && target->subNumber == 0)
            slot = declarationFor(alias.name, *target);
        else
            return;
        slot->span = alias.span;
    }

    // A name that stands for a variable only in one arm of `%if` becomes a constant, or a second name for a type.
    ast::Statement* declarationFor(const ast::Identifier& name, const Replacement& target) {
        auto* type = arena.make<ast::TypeName>(ast::TypeName{.span = name.span});
        replace(*type, {.binding = {.type = target.binding.type}});
        if (target.binding.value) {
            auto* constant = arena.make<ast::Variables>();
            constant->storage = ast::Storage::Constant;
            constant->type = type;
            constant->span = name.span;
            constant->names = {name};
            constant->values = {constantOf(*target.binding.value, *target.binding.type, type->span)};
            return constant;
        }

        auto* named = arena.make<ast::DistinctType>();
        named->span = name.span;
        named->name = name;
        named->base = type;
        named->isAlias = true;
        return named;
    }

    // ---- Statements

    // Copies a statement of type Node, and visits the listed members of the copy from left to right.
    template <typename Node, typename... Parts>
    void copy(ast::Statement*& slot, Parts Node::*... parts) {
        auto* made = arena.make<Node>(slot->as<Node>());
        (visit(made->*parts), ...);
        slot = made;
    }

    // A `ref` is known up to the closing brace.
    void visit(ast::Statements& body) {
        const size_t outside = names.mark();
        for (ast::Statement*& statement : body) visit(statement);
        names.forgetSince(outside);
    }

    // The braces of `%if` open no scope. An arm that is not taken may name types that do not exist.
    void visitConditional(ast::Statement*& slot) {
        auto* made = arena.make<ast::Conditional>(slot->as<ast::Conditional>());
        slot = made;
        const auto hiddenByBody = names.hiddenBy(made->body);
        const auto hiddenByOtherwise = names.hiddenBy(made->otherwise);

        // What an arm declares cannot hide a variable from the condition that chooses it.
        const size_t outside = names.mark();
        for (const auto* hidden : {&hiddenByBody, &hiddenByOtherwise})
            for (const auto& [name, replacement] : *hidden) names.reveal(name, replacement);
        visit(made->condition);
        names.forgetSince(outside);

        conditionalDepth++;
        for (ast::Statements* arm : {&made->body, &made->otherwise})
            for (ast::Statement*& statement : *arm) visit(statement);
        conditionalDepth--;

        // A variable that one arm hides is replaced nowhere in the sub, so the other arm declares it.
        for (const auto& [name, replacement] : hiddenByBody)
            made->otherwise.push_back(declarationFor({name, made->span}, replacement));
        for (const auto& [name, replacement] : hiddenByOtherwise)
            made->body.push_back(declarationFor({name, made->span}, replacement));
    }

    // The variable of `for ref x in ...` is known only in its loop.
    void visitLoop(ast::Statement*& slot) {
        copy(slot, &ast::For::type, &ast::For::over, &ast::For::step);
        auto& loop = static_cast<ast::For&>(*slot);

        const size_t outside = names.mark();
        if (loop.passing != ast::Passing::Value) names.hide(loop.variable->text);
        visit(loop.variable);
        visit(loop.body);
        names.forgetSince(outside);
    }

    // Each case lists every member that can hold a type, an expression or a statement. One that is left out would keep
    // its `T`.
    void visit(ast::Statement*& slot) {
        using Kind = ast::StatementKind;
        nodes++;

        switch (slot->kind) {
            case Kind::Assignment: return copy(slot, &ast::Assignment::targets, &ast::Assignment::values);
            case Kind::CallStatement: return copy(slot, &ast::CallStatement::call);
            case Kind::Directive: return copy(slot, &ast::Directive::arguments);
            case Kind::Conditional: return visitConditional(slot);

            // Control flow. Its bodies are no scopes in Prog8, so they change no name's meaning.
            case Kind::If: return copy(slot, &ast::If::condition, &ast::If::body, &ast::If::otherwise);
            case Kind::While: return copy(slot, &ast::While::condition, &ast::While::body);
            case Kind::DoUntil: return copy(slot, &ast::DoUntil::body, &ast::DoUntil::condition);
            case Kind::Repeat: return copy(slot, &ast::Repeat::count, &ast::Repeat::body);
            case Kind::Unroll: return copy(slot, &ast::Unroll::count, &ast::Unroll::body);
            case Kind::For: return visitLoop(slot);
            case Kind::When: return copy(slot, &ast::When::value, &ast::When::choices);
            case Kind::On: return copy(slot, &ast::On::index, &ast::On::targets, &ast::On::otherwise);
            case Kind::Goto: return copy(slot, &ast::Goto::target);
            case Kind::Return: return copy(slot, &ast::Return::values);
            case Kind::Defer: return copy(slot, &ast::Defer::body);
            case Kind::Group: return copy(slot, &ast::Group::body);

            // Declarations.
            case Kind::Variables:
                nodes += slot->as<ast::Variables>().names.size() + slot->as<ast::Variables>().tags.size();
                return copy(slot, &ast::Variables::type, &ast::Variables::values, &ast::Variables::extents);
            case Kind::Reference:
                copy(slot, &ast::Reference::type, &ast::Reference::place);
                return names.hide(slot->as<ast::Reference>().name.text);
            case Kind::Enum: return copy(slot, &ast::Enum::members);
            case Kind::DistinctType: return copy(slot, &ast::DistinctType::base);
            case Kind::Struct: slot = copyDeclaration(slot->as<ast::Struct>(), {}); return;
            case Kind::Sub: slot = copyDeclaration(slot->as<ast::Sub>(), {}); return;
            case Kind::Alias: return visitAlias(slot);

            // The rest cannot name a type, and are shared. A block never stands within a sub.
            case Kind::Assembly: return noteAssembly(slot->as<ast::Assembly>().text);
            case Kind::Break:
            case Kind::Continue:
            case Kind::Label:
            case Kind::Block: return;
        }
    }

    void noteAssembly(Span text) {
        nodes += (text.end - text.begin) / kCharactersPerNode;
        mentions.assembly.push_back(text);
    }

    // ---- Parts that a node holds by value. They were copied with it, and so are changed in place.

    template <typename Item>
    void visit(std::vector<Item>& items) {
        for (Item& item : items) visit(item);
    }

    void visit(ast::Parameter& parameter) {
        nodes += parameter.tags.size();
        visit(parameter.type);
        visit(parameter.extents);
    }

    void visit(ast::ExtentTag& tag) { visit(tag.amount); }
    void visit(ast::Requirement& requirement) { visit(requirement.type); }

    void visit(ast::Enum::Member& member) {
        nodes++;
        visit(member.value);
    }

    void visit(ast::When::Choice& choice) {
        visit(choice.values);
        visit(choice.body);
    }

    // ---- Types

    // `^^T[4]` keeps its `^^` and its brackets, and only the base is replaced. A type is copied even if it has no
    // variable, because the types of the copy's parameters are changed afterwards, here and by the cache.
    void visit(ast::TypeName*& slot) {
        if (slot == nullptr) return;
        const ast::TypeName& written = *slot;
        nodes++;

        const size_t replacedBefore = replacedNames;
        slot = arena.make<ast::TypeName>(written);
        visit(slot->value);
        visit(slot->arguments);
        visit(slot->result);

        bool standsForArray = false;
        if (written.base == ast::BaseType::Named) {
            const std::string_view first = written.name[0].text;

            // A name that the generic declares itself cannot be looked up from outside, before there is a copy.
            if (!names.declares(first) && conditionalDepth == 0) mentions.types.push_back(&written);
            if (conditionalDepth != 0) mentions.words.push_back(written.name.back().text);

            // `T.x` and `T<word>` are no uses of the variable, and stay for the checker to judge.
            const bool isPlainName = written.name.size() == 1 && written.arguments.empty();
            if (const auto replacement = isPlainName ? names.replacementFor(first) : std::nullopt) {
                replace(*slot, *replacement);
                standsForArray = replacement->binding.type != nullptr && replacement->binding.type->isAnyArray();
            }
        }

        // `T[] values` is an array parameter, with a length, in a sub nested in T's generic too, and so are `T[N]` and
        // a `T` that stands for an array. But a written `word[] values` is Prog8's pointer, and after the substitution
        // they would look alike. So the former are marked.
        const bool hasGenericElement = replacedNames != replacedBefore;
        const size_t constantsBefore = replacedConstants;
        visit(slot->dimensions);
        const bool hasGenericLength = replacedConstants != constantsBefore;
        const bool hasBrackets = written.dimensions.size() == 1;
        if (marksArrays && (standsForArray || hasGenericLength || (hasBrackets && hasGenericElement)))
            slot->isArrayParameter = true;
    }

    void replace(ast::TypeName& written, const Replacement& replacement) {
        replacedNames++;
        written.name.clear();
        if (replacement.subNumber != 0) {
            written.base = ast::BaseType::Sub;
            written.substitute = replacement.subNumber;
        } else if (replacement.binding.value) {
            replacedConstants++;
            written.base = ast::BaseType::Value;
            written.value = constantOf(*replacement.binding.value, *replacement.binding.type, written.span);
        } else {
            written.base = ast::BaseType::Substituted;
            written.substitute = replacement.binding.type->id;
        }
    }

    // An integer is written as a cast of its bits, as in `$fd as byte`, which suits every value of every type.
    ast::Expression* constantOf(int64_t value, const Type& type, Span span) {
        using Kind = ast::ExpressionKind;
        const auto make = [&](ast::Expression node) { return arena.make<ast::Expression>(std::move(node)); };
        if (type.is(TypeKind::Bool)) return make({.kind = Kind::Boolean, .span = span, .integer = value});

        const int64_t bits = value & ((int64_t{1} << (CHAR_BIT * type.scalarSize)) - 1);
        ast::Expression* number = make({.kind = Kind::Integer, .span = span, .text = "$", .integer = bits});
        auto* cast = arena.make<ast::TypeName>(
            ast::TypeName{.base = ast::BaseType::Substituted, .substitute = type.id, .span = span});
        return make({.kind = Kind::Cast, .span = span, .operands = {number}, .types = {cast}});
    }

    // ---- Expressions

    void visit(ast::Expression*& slot) {
        if (slot == nullptr) return;
        const ast::Expression& written = *slot;
        nodes += 1 + written.characters.size() / kCharactersPerNode;

        const bool isName = written.kind == ast::ExpressionKind::Name;
        if (isName || written.kind == ast::ExpressionKind::Member) mentions.words.push_back(written.text);
        if (isName) return visitName(slot);

        // Most expressions name no type anywhere, and are shared. So the operands are visited first, in a list of their
        // own, and the node is copied only if one of them was, or if it has types itself.
        ast::Expressions operands = written.operands;
        if (written.kind == ast::ExpressionKind::Comprehension)
            visitComprehension(written.text, operands);
        else if (const Type* type = typeOfMeasuredConstant(written))
            operands[1] = expressionFor({.binding = {.type = type}}, operands[1]->span);
        else
            visit(operands);
        if (operands == written.operands && written.types.empty()) return;

        slot = arena.make<ast::Expression>(written);
        slot->operands = std::move(operands);
        const size_t firstMention = mentions.types.size();
        visit(slot->types);

        // Only a call with several types and one argument, after the callee, can be read as comparisons.
        const bool mayBeComparisons =
            slot->kind == ast::ExpressionKind::Call && slot->types.size() > 1 && slot->operands.size() == 2;
        if (mayBeComparisons) noteAmbiguousCall(*slot, firstMention);
    }

    // In `[N * 2 for N in 1 to N]`, only the last N is the generic's.
    void visitComprehension(std::string_view variable, ast::Expressions& operands) {
        visit(operands[1]);
        const size_t outside = names.mark();
        names.hide(variable);
        visit(operands[0]);
        names.forgetSince(outside);
    }

    // The parser cannot know that the `T` of `sizeof(T)` is a type, and gives it as a name. It becomes a Type
    // expression, as `sizeof(word)` has.
    void visitName(ast::Expression*& slot) {
        const std::optional<Replacement> replacement = names.replacementFor(slot->text);
        if (replacement) slot = expressionFor(*replacement, slot->span);
    }

    ast::Expression* expressionFor(const Replacement& replacement, Span span) {
        auto* type = arena.make<ast::TypeName>(ast::TypeName{.span = span});
        replace(*type, replacement);
        if (type->value != nullptr) return type->value;
        return arena.make<ast::Expression>(
            ast::Expression{.kind = ast::ExpressionKind::Type, .span = span, .types = {type}});
    }

    // The type of N in `sizeof(N)`, which takes a name but not the cast that N becomes. Null for any other expression.
    const Type* typeOfMeasuredConstant(const ast::Expression& written) const {
        using Kind = ast::ExpressionKind;
        if (written.kind != Kind::Call || written.operands.size() != 2) return nullptr;
        const ast::Expression& callee = *written.operands[0];
        const ast::Expression& argument = *written.operands[1];
        if (callee.kind != Kind::Name || callee.text != "sizeof" || argument.kind != Kind::Name) return nullptr;

        const std::optional<Replacement> replacement = names.replacementFor(argument.text);
        return replacement && replacement->binding.value ? replacement->binding.type : nullptr;
    }

    // The parser makes a call `a<b, c>(d)` of the arguments in `f(a < b, c > (d))`. Unless `a` is a generic, `b` and
    // `c` are variables, and must not be reported as unknown types. Their mentions start at `firstMention`.
    void noteAmbiguousCall(const ast::Expression& call, size_t firstMention) {
        // A generic that is declared within this one is known here, and then they are types.
        const ast::Path callee = sema::pathOf(*call.operands[0]);
        if (callee.size() == 1 && names.isGeneric(callee[0].text)) return;

        // They may be variables, which then count as used.
        const std::span types = std::span(mentions.types).subspan(firstMention);
        for (const ast::TypeName* type : types) mentions.words.push_back(type->name.back().text);

        // What a name from outside is, only the checker can say. Any other callee is no generic.
        const bool isOuterName = !callee.empty() && !names.declares(callee[0].text);
        if (isOuterName) mentions.ambiguousCalls.push_back({callee, {types.begin(), types.end()}});
        mentions.types.resize(firstMention);
    }

    Arena& arena;
    VisibleNames names;
    size_t nodes = 0;
    Mentions mentions;

    bool isInSub = false;
    bool marksArrays = false;     // the walk is in the parameters of a nested sub
    size_t conditionalDepth = 0;  // the `%if`s around it
    size_t replacedNames = 0;
    size_t replacedConstants = 0;
};

}  // namespace

ast::Sub* clone(const ast::Sub& generic, const Bindings& bindings, std::span<const uint32_t> subNumbers, Arena& arena,
                size_t& size) {
    Cloner cloner(arena);
    ast::Sub* made = cloner.copyDeclaration(generic, bindings, subNumbers);
    size += cloner.size();

    // The call has chosen the case and checked the requirements, so neither has a meaning in the copy.
    made->subKind = ast::SubKind::Plain;
    made->requirements.clear();
    return made;
}

ast::Struct* clone(const ast::Struct& generic, const Bindings& bindings, Arena& arena, size_t& size) {
    Cloner cloner(arena);
    ast::Struct* made = cloner.copyDeclaration(generic, bindings);
    size += cloner.size();
    return made;
}

const ast::Expression* clone(const Formula& formula, const Bindings& bindings, Arena& arena) {
    return Cloner(arena).copyFormula(formula, bindings);
}

Mentions mentionsIn(const ast::Statement& generic, Arena& arena) {
    Cloner cloner(arena);
    if (generic.kind == ast::StatementKind::Sub)
        cloner.copyDeclaration(generic.as<ast::Sub>(), {});
    else
        cloner.copyDeclaration(generic.as<ast::Struct>(), {});
    return cloner.takeMentions();
}

}  // namespace poly8::specializer
