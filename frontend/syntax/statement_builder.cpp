// Turns ANTLR's parse tree into the AST, with a function for each rule of grammar/Prog8.g4. A rule's parts are read
// through the labels that the grammar gives them, and a label is null where its part is absent, which also tells the
// alternative that was parsed.
//
// The grammar accepts more than the language, to stay LL(1). The surplus is refused here where the AST could not
// express it, as with `a, b = c = d`, and otherwise by the checker.
#include "frontend/syntax/statement_builder.hpp"

namespace poly8::syntax {
namespace {

using ast::Operator;
using Kind = ast::ExpressionKind;
using T = TokenKind;

// The operator that `a += b` and its kin apply.
Operator augmentedOperator(TokenKind sign) {
    switch (sign) {
        case T::AddAssign:
        case T::Increment: return Operator::Add;
        case T::SubtractAssign:
        case T::Decrement: return Operator::Subtract;
        case T::MultiplyAssign: return Operator::Multiply;
        case T::DivideAssign: return Operator::Divide;
        case T::RemainderAssign: return Operator::Remainder;
        case T::AndAssign: return Operator::BitAnd;
        case T::OrAssign: return Operator::BitOr;
        case T::XorAssign: return Operator::BitXor;
        case T::ShiftLeftAssign: return Operator::ShiftLeft;
        case T::ShiftRightAssign: return Operator::ShiftRight;
        default: return Operator::None;
    }
}

ast::SubKind subKind(TokenKind word) {
    switch (word) {
        case T::Sub: return ast::SubKind::Plain;
        case T::Asmsub: return ast::SubKind::Asm;
        case T::Overload: return ast::SubKind::Overload;
        case T::Case: return ast::SubKind::Case;
        default: return ast::SubKind::External;
    }
}

// Whether the statement ends only because a faulty character follows, as `x` does in `x ? 1 : 2`. The scanner has
// reported the character, and the fragment would draw a second error. So would the `Queue` of `Queue<N + 1> q`.
bool isCutShort(const antlr4::ParserRuleContext* statement) {
    return isOneOf(following(statement->stop).kind, T::Invalid, T::Less);
}

}  // namespace

// ---- Lists of statements. An item with an `exception` had a syntax error, which has been reported.

ast::Statements StatementBuilder::module(Parsed::ModuleContext* context) { return moduleItems(context->items); }

// The grammar has two rules for `%if`, since its arms hold blocks at the top of a module and statements elsewhere.
template <typename Context>
ast::Statement* StatementBuilder::conditional(Context* context) {
    if (++statementDepth > ast::kMaxNesting) refuseNesting(spanOf(context->start), diagnostics);
    auto* statement = arena.make<ast::Conditional>();
    statement->span = spanOf(context);
    statement->condition = expression(context->value);
    statement->body = group(context->then);
    if (context->next != nullptr) statement->otherwise = {conditional(context->next)};
    if (context->otherwise != nullptr) statement->otherwise = group(context->otherwise);
    --statementDepth;
    return statement;
}

ast::Statements StatementBuilder::moduleItems(const std::vector<Parsed::ModuleItemContext*>& written) {
    ast::Statements items;
    for (Parsed::ModuleItemContext* item : written) {
        if (item->exception) continue;

        if (item->directiveItem != nullptr) {
            items.push_back(build(item->directiveItem));
        } else if (item->conditionalItem != nullptr) {
            items.push_back(conditional(item->conditionalItem));
        } else {
            auto* block = arena.make<ast::Block>();
            block->name = identifier(item->name);
            block->address = expression(item->address);
            block->body = group(item->members);
            items.push_back(block);
        }
        items.back()->span = spanOf(item);
    }
    return items;
}

ast::Statements StatementBuilder::group(Parsed::GroupContext* context) {
    ast::Statements statements;
    statements.reserve(context->items.size());
    for (Parsed::StatementContext* item : context->items)
        if (!item->exception && !isCutShort(item)) statements.push_back(statement(item));
    return statements;
}

// `if a { b++ }` and `if a  b++` give the same tree. An absent `else` gives an empty body.
ast::Statements StatementBuilder::body(Parsed::BodyContext* context) {
    if (context == nullptr) return {};
    return context->item->groupItem != nullptr ? group(context->item->groupItem)
                                               : ast::Statements{statement(context->item)};
}

ast::Statement* StatementBuilder::statement(Parsed::StatementContext* context) {
    ++statementDepth;
    if (statementDepth > ast::kMaxNesting) refuseNesting(spanOf(context->start), diagnostics);
    ast::Statement* result = anyStatement(context);
    --statementDepth;

    result->span = spanOf(context);
    if (context->visibility != nullptr)
        result->visibility =
            plain(context->visibility).kind == T::Private ? ast::Visibility::Private : ast::Visibility::Public;
    return result;
}

// At most one label is set: that of the alternative that was parsed.
ast::Statement* StatementBuilder::anyStatement(Parsed::StatementContext* context) {
    if (context->assignmentItem != nullptr) return build(context->assignmentItem);
    if (context->variablesItem != nullptr) return build(context->variablesItem);
    if (context->subItem != nullptr) return build(context->subItem);
    if (context->ifItem != nullptr) return build(context->ifItem);
    if (context->loopItem != nullptr) return build(context->loopItem);
    if (context->forItem != nullptr) return build(context->forItem);
    if (context->whenItem != nullptr) return build(context->whenItem);
    if (context->onItem != nullptr) return build(context->onItem);
    if (context->exitItem != nullptr) return build(context->exitItem);
    if (context->directiveItem != nullptr) return build(context->directiveItem);
    if (context->conditionalItem != nullptr) return conditional(context->conditionalItem);
    if (context->referenceItem != nullptr) return build(context->referenceItem);
    if (context->aliasItem != nullptr) return build(context->aliasItem);
    if (context->enumItem != nullptr) return build(context->enumItem);
    if (context->structItem != nullptr) return build(context->structItem);
    if (context->typeItem != nullptr) return build(context->typeItem);

    // The rest are too simple to have rules of their own.
    if (context->deferred != nullptr) {
        auto* defer = arena.make<ast::Defer>();
        defer->body = body(context->deferred);
        return defer;
    }
    if (context->groupItem != nullptr) {
        auto* braces = arena.make<ast::Group>();
        braces->body = group(context->groupItem);
        return braces;
    }
    return labelOrAssembly(context->start);
}

ast::Statement* StatementBuilder::labelOrAssembly(const antlr4::Token* token) {
    if (plain(token).kind == T::Label) {
        auto* label = arena.make<ast::Label>();
        label->name = identifier(token);
        return label;
    }

    // The token is the whole of `%asm {{ ... }}`, and the assembler wants what is between the braces.
    const Span span = spanOf(token);
    const std::string_view text = sources.text(span);
    auto* assembly = arena.make<ast::Assembly>();
    assembly->isIr = text.starts_with("%ir");
    assembly->text = {file, static_cast<uint32_t>(span.begin + text.find("{{") + 2), span.end - 2};
    return assembly;
}

// ---- Statements

// Both start with a chain or with `void`, so only what follows tells them apart:
//
//     a[i] = 1        void, b = f()        f(x)        void f(x)
ast::Statement* StatementBuilder::build(Parsed::AssignmentOrCallContext* context) {
    if (context->rest != nullptr) {
        ast::Expression* target =
            context->first != nullptr ? chain(context->first) : make(Kind::Void, spanOf(context->start));
        return context->rest->op != nullptr ? augmentedAssignment(target, context->rest)
                                            : assignment(target, context->rest);
    }

    auto* statement = arena.make<ast::CallStatement>();
    statement->isVoid = context->discarded != nullptr;
    statement->call = chain(statement->isVoid ? context->discarded : context->first);
    if (statement->call->kind != Kind::Call)
        diagnostics.error(statement->call->span,
                          "this does nothing by itself; a call needs '()', and an assignment '='");
    return statement;
}

ast::Statement* StatementBuilder::augmentedAssignment(ast::Expression* target, Parsed::AssignmentContext* context) {
    // a++  ->  a += 1, so that later stages know one form.
    ast::Expression* value = expression(context->value);
    if (value == nullptr) {
        value = make(Kind::Integer, spanOf(context->op));
        value->integer = 1;
        value->text = "1";
    }

    auto* statement = arena.make<ast::Assignment>();
    statement->op = augmentedOperator(plain(context->op).kind);
    statement->targets = {target};
    statement->values = {value};
    return statement;
}

// `a = 1`, the list `a, b = 1, 2` or the chain `a = b = 1`. `target` is `a`, and `context` is all that follows it.
ast::Statement* StatementBuilder::assignment(ast::Expression* target, Parsed::AssignmentContext* context) {
    auto* statement = arena.make<ast::Assignment>();
    statement->targets = {target};
    for (Parsed::TargetContext* other : context->targets)
        statement->targets.push_back(other->place != nullptr ? chain(other->place) : make(Kind::Void, spanOf(other)));

    // The parser cannot know that another `=` will come, so it reads a chain's later targets as values.
    statement->chained = context->values.size() > 1;
    for (Parsed::ExpressionsContext* part : context->values) {
        const bool isList = part->items.size() > 1 || !context->targets.empty();
        if (statement->chained && isList)
            diagnostics.error(spanOf(part), "an assignment is either a chain, a = b = c, or a list, a, b = c, d");

        if (part == context->values.back())
            statement->values = expressions(part);
        else
            statement->targets.push_back(expression(part->items[0]));
    }
    return statement;
}

ast::Statement* StatementBuilder::build(Parsed::IfStatementContext* context) {
    auto* statement = arena.make<ast::If>();
    statement->condition = condition(context->test);
    statement->body = body(context->then);
    statement->otherwise = body(context->otherwise);
    return statement;
}

// Four loops have just an expression and a body. `value` is the member that holds the expression.
template <typename Loop>
ast::Statement* StatementBuilder::loop(Parsed::LoopContext* context, ast::Expression* Loop::* value) {
    auto* statement = arena.make<Loop>();
    statement->*value = expression(context->value);
    statement->body = body(context->inside);
    return statement;
}

ast::Statement* StatementBuilder::build(Parsed::LoopContext* context) {
    switch (plain(context->start).kind) {
        case T::While: return loop(context, &ast::While::condition);
        case T::Do: return loop(context, &ast::DoUntil::condition);
        case T::Repeat: return loop(context, &ast::Repeat::count);
        default: return loop(context, &ast::Unroll::count);
    }
}

ast::Statement* StatementBuilder::build(Parsed::ForLoopContext* context) {
    auto* statement = arena.make<ast::For>();
    statement->passing = passing(context->passing);
    statement->type = type(context->declared);
    statement->variable = dottedName(context->variable);
    statement->over = expression(context->over, &statement->step);
    statement->body = body(context->inside);
    return statement;
}

ast::Statement* StatementBuilder::build(Parsed::WhenStatementContext* context) {
    auto* when = arena.make<ast::When>();
    when->value = expression(context->value);
    for (Parsed::ChoiceContext* choice : context->choices)
        if (!choice->exception)
            when->choices.push_back({spanOf(choice), expressions(choice->values), body(choice->inside)});
    return when;
}

ast::Statement* StatementBuilder::build(Parsed::OnStatementContext* context) {
    auto* on = arena.make<ast::On>();
    on->isCall = plain(context->how).kind == T::Call;
    on->index = expression(context->index);
    on->targets = expressions(context->targets);
    on->otherwise = body(context->otherwise);
    return on;
}

ast::Statement* StatementBuilder::build(Parsed::ExitStatementContext* context) {
    const TokenKind word = plain(context->start).kind;
    if (word == T::Return) {
        auto* statement = arena.make<ast::Return>();
        statement->values = expressions(context->values);
        return statement;
    }
    if (word == T::Goto) {
        auto* statement = arena.make<ast::Goto>();
        statement->target = expression(context->destination);
        return statement;
    }
    return arena.make<ast::Statement>(word == T::Break ? ast::StatementKind::Break : ast::StatementKind::Continue);
}

ast::Statement* StatementBuilder::build(Parsed::DirectiveContext* context) {
    auto* directive = arena.make<ast::Directive>();
    directive->name = identifier(context->start);
    directive->arguments = expressions(context->arguments);
    return directive;
}

// ---- Declarations

ast::Variables* StatementBuilder::build(Parsed::VariablesContext* context) {
    auto* variables = arena.make<ast::Variables>();
    variables->span = spanOf(context);  // a struct's field does not pass through `statement`
    if (context->storage != nullptr)
        variables->storage = plain(context->storage).kind == T::Const ? ast::Storage::Constant : ast::Storage::Mapped;
    variables->type = type(context->declared);
    variables->tags = identifiers(context->tags);
    variables->names = identifiers(context->names);
    variables->values = expressions(context->values);
    return variables;
}

ast::Statement* StatementBuilder::build(Parsed::ReferenceContext* context) {
    auto* reference = arena.make<ast::Reference>();
    reference->type = type(context->declared);
    reference->type->passing = passing(context->passing);
    reference->name = identifier(context->name);
    reference->place = expression(context->place);
    return reference;
}

ast::Statement* StatementBuilder::build(Parsed::AliasContext* context) {
    auto* alias = arena.make<ast::Alias>();
    alias->name = identifier(context->name);
    alias->target = identifiers(context->original->names);
    return alias;
}

ast::Statement* StatementBuilder::build(Parsed::EnumerationContext* context) {
    auto* enumeration = arena.make<ast::Enum>();
    enumeration->name = identifier(context->name);
    for (Parsed::MemberContext* member : context->members)
        enumeration->members.push_back({identifier(member->name), expression(member->value)});
    return enumeration;
}

ast::Statement* StatementBuilder::build(Parsed::StructureContext* context) {
    auto* structure = arena.make<ast::Struct>();
    structure->name = identifier(context->name);

    // The rule for `generic(...)` is shared with subs, so it takes `R = T`.
    if (context->typeVariables != nullptr) {
        for (Parsed::TypeVariableContext* variable : context->typeVariables->items) {
            structure->typeVariables.push_back(identifier(variable->name));
            structure->valueTypes.push_back(type(variable->valueType));
            if (variable->fallback != nullptr)
                diagnostics.error(spanOf(variable), "only a sub's type variable can have a default");
        }
    }

    // A field is written as a variable is, and may be followed by extents: `^^ubyte data @holds(size)`.
    for (Parsed::FieldContext* field : context->fields) {
        if (field->exception) continue;
        structure->fields.push_back(build(field->declaration));
        for (Parsed::TagContext* tag : field->extents)
            structure->fields.back()->extents.push_back({identifier(tag->name), expression(tag->amount)});
    }
    return structure;
}

ast::Statement* StatementBuilder::build(Parsed::DistinctTypeContext* context) {
    auto* distinct = arena.make<ast::DistinctType>();
    distinct->name = identifier(context->name);
    distinct->base = type(context->base);
    return distinct;
}

// A sub, an asmsub, an extsub, an overload or a case.
ast::Statement* StatementBuilder::build(Parsed::SubContext* context) {
    auto* sub = arena.make<ast::Sub>();
    sub->subKind = subKind(plain(context->kind).kind);
    sub->isInline = context->isInline != nullptr;
    nameSub(*sub, context);

    // extsub @bank 4 $c000 = ...; the scanner has one kind of token for all tags.
    if (context->bankTag != nullptr && identifier(context->bankTag).text != "bank")
        diagnostics.error(spanOf(context->bankTag), "the only tag that may follow 'extsub' is @bank");
    sub->bank = expression(context->bank);
    sub->address = expression(context->address);

    signature(*sub, context->header);
    if (context->inside != nullptr) sub->body = group(context->inside);
    if (context->skipped != nullptr) sub->unparsedBody = spanOf(context->skipped);
    return sub;
}

// A case has no name of its own, so messages call it by what it implements.
void StatementBuilder::nameSub(ast::Sub& sub, Parsed::SubContext* context) {
    if (context->overload != nullptr) {  // case fmt.show(...)
        sub.overload = identifiers(context->overload->names);
        sub.name = sub.overload.back();
    } else if (context->op != nullptr) {  // case +(...)
        sub.op = binaryOperator(plain(context->op).kind);
        sub.name = identifier(context->op);
    } else {
        sub.name = identifier(context->name);
    }
}

// `ubyte @zp count`, `ubyte count @A` or `^^ubyte buffer @holds(count)`. Only a tag with an amount is an extent.
ast::Parameter StatementBuilder::parameter(Parsed::ParameterContext* context) {
    ast::Parameter made{type(context->declared), identifier(context->name), identifiers(context->tags)};
    for (Parsed::TagContext* tag : context->laterTags) {
        if (tag->amount != nullptr)
            made.extents.push_back({identifier(tag->name), expression(tag->amount)});
        else
            made.tags.push_back(identifier(tag->name));
    }
    return made;
}

void StatementBuilder::signature(ast::Sub& sub, Parsed::SignatureContext* context) {
    sub.parameters.reserve(context->parameters.size());
    for (Parsed::ParameterContext* each : context->parameters) sub.parameters.push_back(parameter(each));
    for (Parsed::ResultContext* result : context->results)
        sub.results.push_back({.type = type(result->declared), .tags = identifiers(result->tags)});
    sub.clobbers = identifiers(context->clobbered);

    // The grammar takes the remaining clauses in any order, and so takes each any number of times.
    if (!context->generics.empty()) {
        for (Parsed::TypeVariableContext* variable : context->generics[0]->items) {
            sub.typeVariables.push_back(identifier(variable->name));
            sub.valueTypes.push_back(type(variable->valueType));
            sub.defaults.push_back(variable->fallback != nullptr ? identifier(variable->fallback) : ast::Identifier{});
        }
    }
    if (context->generics.size() > 1)
        diagnostics.error(spanOf(context->generics[1]), "list all type variables in one generic(...)");

    for (Parsed::RequirementContext* requirement : context->requirements)
        sub.requirements.push_back(
            {spanOf(requirement), identifiers(requirement->overload->names), type(requirement->argument)});
    sub.isReentrant = context->reentrant != nullptr;
}

}  // namespace poly8::syntax
