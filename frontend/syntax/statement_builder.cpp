#include "frontend/syntax/statement_builder.hpp"

namespace poly8::syntax {
namespace {

using ast::Operator;
using Kind = ast::ExpressionKind;
using T = TokenKind;

// In the order of the tokens from Assign.
constexpr Operator kAssignments[] = {Operator::None,    Operator::Add,       Operator::Subtract,   Operator::Multiply,
                                     Operator::Divide,  Operator::Remainder, Operator::BitAnd,     Operator::BitOr,
                                     Operator::BitXor,  Operator::ShiftLeft, Operator::ShiftRight, Operator::Add,
                                     Operator::Subtract};

ast::SubKind subKind(TokenKind word) {
    switch (word) {
        case T::Sub: return ast::SubKind::Plain;
        case T::Asmsub: return ast::SubKind::Asm;
        case T::Overload: return ast::SubKind::Overload;
        case T::Case: return ast::SubKind::Case;
        default: return ast::SubKind::External;
    }
}

// By a faulty character, which has its own error.
bool isCutShort(const antlr4::ParserRuleContext* statement) { return following(statement->stop).kind == T::Invalid; }

}  // namespace

ast::Statements StatementBuilder::module(Parsed::ModuleContext* context) {
    ast::Statements items;
    for (Parsed::ModuleItemContext* item : context->items) {
        if (item->exception) continue;
        if (item->directiveItem != nullptr) {
            items.push_back(build(item->directiveItem));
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

ast::Statements StatementBuilder::body(Parsed::BodyContext* context) {
    if (context == nullptr) return {};
    return context->item->groupItem != nullptr ? group(context->item->groupItem)
                                               : ast::Statements{statement(context->item)};
}

ast::Statement* StatementBuilder::statement(Parsed::StatementContext* context) {
    if (++statementDepth > ast::kMaxNesting) refuseNesting(spanOf(context->start), diagnostics);
    ast::Statement* result = anyStatement(context);
    --statementDepth;
    result->span = spanOf(context);
    if (context->visibility != nullptr)
        result->visibility =
            plain(context->visibility).kind == T::Private ? ast::Visibility::Private : ast::Visibility::Public;
    return result;
}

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
    if (context->aliasItem != nullptr) return build(context->aliasItem);
    if (context->enumItem != nullptr) return build(context->enumItem);
    if (context->structItem != nullptr) return build(context->structItem);
    if (context->typeItem != nullptr) return build(context->typeItem);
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
    const Span span = spanOf(token);
    const std::string_view text = sources.text(span);
    auto* assembly = arena.make<ast::Assembly>();
    assembly->isIr = text.starts_with("%ir");
    assembly->text = {file, static_cast<uint32_t>(span.begin + text.find("{{") + 2), span.end - 2};
    return assembly;
}

ast::Statement* StatementBuilder::build(Parsed::AssignmentOrCallContext* context) {
    if (context->rest != nullptr)
        return build(context->first != nullptr ? chain(context->first) : make(Kind::Void, spanOf(context->start)),
                     context->rest);
    auto* statement = arena.make<ast::CallStatement>();
    statement->isVoid = context->discarded != nullptr;
    statement->call = chain(statement->isVoid ? context->discarded : context->first);
    if (statement->call->kind != Kind::Call)
        diagnostics.error(statement->call->span,
                          "this does nothing by itself; a call needs '()', and an assignment '='");
    return statement;
}

ast::Statement* StatementBuilder::build(ast::Expression* first, Parsed::AssignmentContext* context) {
    auto* assignment = arena.make<ast::Assignment>();
    assignment->targets = {first};
    if (context->op != nullptr) {
        assignment->op = kAssignments[static_cast<int>(plain(context->op).kind) - static_cast<int>(T::Assign)];
        ast::Expression* value = expression(context->value);
        if (value == nullptr) {
            value = make(Kind::Integer, spanOf(context->op));
            value->integer = 1;
            value->text = "1";
        }
        assignment->values = {value};
        return assignment;
    }
    for (Parsed::TargetContext* target : context->targets)
        assignment->targets.push_back(target->place != nullptr ? chain(target->place)
                                                               : make(Kind::Void, spanOf(target)));
    assignment->chained = context->values.size() > 1;
    for (Parsed::ExpressionsContext* part : context->values) {
        if (assignment->chained && (part->items.size() > 1 || !context->targets.empty()))
            diagnostics.error(spanOf(part), "an assignment is either a chain, a = b = c, or a list, a, b = c, d");
        if (part == context->values.back())
            assignment->values = expressions(part);
        else
            assignment->targets.push_back(expression(part->items[0]));
    }
    return assignment;
}

ast::Statement* StatementBuilder::build(Parsed::IfStatementContext* context) {
    auto* statement = arena.make<ast::If>();
    statement->condition = condition(context->test);
    statement->body = body(context->then);
    statement->otherwise = body(context->otherwise);
    return statement;
}

ast::Statement* StatementBuilder::build(Parsed::LoopContext* context) {
    const auto loop = [&]<typename Loop>(ast::Expression* Loop::* value) -> ast::Statement* {
        auto* statement = arena.make<Loop>();
        statement->*value = expression(context->value);
        statement->body = body(context->inside);
        return statement;
    };
    switch (plain(context->start).kind) {
        case T::While: return loop(&ast::While::condition);
        case T::Do: return loop(&ast::DoUntil::condition);
        case T::Repeat: return loop(&ast::Repeat::count);
        default: return loop(&ast::Unroll::count);
    }
}

ast::Statement* StatementBuilder::build(Parsed::ForLoopContext* context) {
    auto* loop = arena.make<ast::For>();
    loop->type = type(context->declared);
    loop->variable = dottedName(context->variable);
    loop->over = expression(context->over, &loop->step);
    loop->body = body(context->inside);
    return loop;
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

ast::Variables* StatementBuilder::build(Parsed::VariablesContext* context) {
    auto* variables = arena.make<ast::Variables>();
    variables->span = spanOf(context);
    if (context->storage != nullptr)
        variables->storage = plain(context->storage).kind == T::Const ? ast::Storage::Constant : ast::Storage::Mapped;
    variables->type = type(context->declared);
    variables->tags = identifiers(context->tags);
    variables->names = identifiers(context->names);
    variables->values = expressions(context->values);
    return variables;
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
    if (context->typeVariables != nullptr) {
        for (Parsed::TypeVariableContext* variable : context->typeVariables->items) {
            structure->typeVariables.push_back(identifier(variable->name));
            if (variable->fallback != nullptr)
                diagnostics.error(spanOf(variable), "only a sub's type variable can have a default");
        }
    }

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

ast::Statement* StatementBuilder::build(Parsed::SubContext* context) {
    auto* sub = arena.make<ast::Sub>();
    sub->subKind = subKind(plain(context->kind).kind);
    sub->isInline = context->isInline != nullptr;
    if (context->overload != nullptr) sub->overload = identifiers(context->overload->names);
    if (context->op != nullptr) sub->op = binaryOperator(plain(context->op).kind);
    sub->name = context->overload != nullptr ? sub->overload.back()
                                             : identifier(context->op != nullptr ? context->op : context->name);
    if (context->bankTag != nullptr && identifier(context->bankTag).text != "bank")
        diagnostics.error(spanOf(context->bankTag), "the only tag that may follow 'extsub' is @bank");
    sub->bank = expression(context->bank);
    sub->address = expression(context->address);
    signature(*sub, context->header);
    if (context->inside != nullptr) sub->body = group(context->inside);
    if (context->skipped != nullptr) sub->unparsedBody = spanOf(context->skipped);
    return sub;
}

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
        sub.results.push_back({type(result->declared), {}, identifiers(result->tags)});
    sub.clobbers = identifiers(context->clobbered);
    if (!context->generics.empty()) {
        for (Parsed::TypeVariableContext* variable : context->generics[0]->items) {
            sub.typeVariables.push_back(identifier(variable->name));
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
