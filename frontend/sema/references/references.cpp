// A ref is a Variable with the role Reference, whose `place` stands in for each use of its name.
#include "frontend/sema/references/references.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/conditions.hpp"
#include "frontend/sema/declarations/scopes.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/references/reference_loops.hpp"
#include "frontend/sema/references/reference_table.hpp"

namespace poly8::sema {
namespace {

void declare(Checker& checker, Scope& sub, const ast::Identifier& name, const ast::Statement& written, Span extent,
             const ast::Statements& list) {
    requirePlainName(checker, name);
    auto& reference = checker.nodes().newSymbol<Variable>(name.text, name.span, &sub);
    reference.role = Variable::Role::Reference;
    reference.syntax = &written;
    checker.names().addReference(reference, extent);
    checker.references().unboundUses.noteReference(reference, extent, list);
}

void declareForLoop(Checker& checker, Scope& sub, const ast::For& written, const ast::Statements& list) {
    const ast::Expression& variable = *written.variable;
    if (variable.kind != ast::ExpressionKind::Name) {
        checker.report().error(variable.span, "'for ref' declares a new name, which cannot have a dot");
        return;
    }

    const uint32_t begin = (written.step != nullptr ? written.step : written.over)->span.end;
    declare(checker, sub, {variable.text, variable.span}, written, {written.span.file, begin, written.span.end}, list);
}

// Equal string literals share their bytes, so a store to one would change the others.
bool isInLiteral(const Expression& place) {
    const Expression& root = rootOf(place);
    return root.is(ExpressionKind::Variable) && root.symbol->as<Variable>().role == Variable::Role::StringLiteral;
}

Expressions hiddenOperands(Checker& checker, const Variable& reference, const Shape& shape) {
    Expressions hidden;
    for (size_t i = 0; i < shape.operands.size(); i++)
        hidden.push_back(
            hiddenVariable(checker, stemForOperand(reference.name, shape, i), shape.operands[i]->type, reference.span));

    const bool isCopy = shape.place->is(ExpressionKind::Result) && !shape.place->type->is(TypeKind::Slice);
    if (isCopy) checker.references().copiedValues.insert(hidden[0]->symbol);
    return hidden;
}

void resolveLocal(Checker& checker, Variable& reference, const ast::Reference& written) {
    const ast::Passing passing = written.type->passing;
    const Type* type = referencedType(checker, *written.type);
    const Referent referent =
        checkReferent(checker, checkValue(checker, *written.place, type), reference.name, type, passing);
    if (referent.expression->isError()) return nameThePlace(checker, reference, referent.expression, passing);

    const Shape shape =
        referent.isPlace ? shapeInSameSub(checker, referent.expression) : shapeOfValue(checker, referent.expression);
    nameThePlace(checker, reference,
                 evaluateOnce(checker, reference, shape, checker.references().locals[&reference].code), passing);
}

}  // namespace

// ---- Declaring

ast::Passing passingOf(const Sub& sub, size_t parameter) {
    return sub.syntax->as<ast::Sub>().parameters[parameter].type->passing;
}

const Type* referencedType(Checker& checker, const ast::TypeName& written) {
    const Type* type = elementType(checker, written);
    if (!written.dimensions.empty() || type->isAnyArray())
        return checker.failType(written.span,
                                "a ref cannot name a whole array; a T[] parameter of a generic sub does that");

    if (!requireValue(checker, type, written.span, "a ref")) return checker.types.error();
    requireFloats(checker, type, written.span);
    return type;
}

void bindToAnyPlace(Checker& checker, Variable& parameter, ast::Passing passing) {
    const Type* type = parameter.type;
    if (type->isError()) return nameThePlace(checker, parameter, checker.nodes().poison(parameter.span), passing);

    const ScopedContext inSub = checker.enter(Context::inside(*parameter.parent));
    const Expression* pointer = hiddenVariable(checker, std::string(parameter.name) + "__address",
                                               checker.types.pointerTo(type), parameter.span);
    nameThePlace(checker, parameter, checker.nodes().node(ExpressionKind::Indirect, type, parameter.span, {pointer}),
                 passing);
}

void declareReferences(Checker& checker, Scope& sub, const ast::Statements& body, uint32_t endOfBraces) {
    if (endOfBraces == 0 && !body.empty()) endOfBraces = body.back()->span.end;
    for (const ast::Statement* statement : body) {
        const Span span = statement->span;
        if (statement->kind == ast::StatementKind::Reference)
            declare(checker, sub, statement->as<ast::Reference>().name, *statement, {span.file, span.end, endOfBraces},
                    body);
        else if (statement->kind == ast::StatementKind::For && statement->as<ast::For>().passing != ast::Passing::Value)
            declareForLoop(checker, sub, statement->as<ast::For>(), body);

        const bool opensScope = statement->kind != ast::StatementKind::Conditional;
        for (const ast::Statements* inner : takenBodies(checker, *statement))
            declareReferences(checker, sub, *inner, opensScope ? 0 : endOfBraces);
    }
}

void resolveReference(Checker& checker, Variable& reference) {
    if (reference.syntax->kind == ast::StatementKind::For)
        resolveLoopReference(checker, reference, reference.syntax->as<ast::For>());
    else
        resolveLocal(checker, reference, reference.syntax->as<ast::Reference>());
}

void checkReference(Checker& checker, const ast::Reference& written, Statements& code) {
    Variable* reference = checker.names().referenceDeclaredBy(written);
    if (reference == nullptr) return;

    checker.resolve(*reference);
    const Statements& binding = checker.references().locals[reference].code;
    code.insert(code.end(), binding.begin(), binding.end());
}

// ---- Binding

Referent checkReferent(Checker& checker, const Expression* value, std::string_view name, const Type* type,
                       ast::Passing passing) {
    const Span span = value->span;
    if (value->isError() || type->isError()) return {checker.nodes().poison(span)};

    const bool isExactPlace = value->isPlace() && value->type == type;
    if (passing == ast::Passing::ConstReference)
        return {isExactPlace ? value : convert(checker, value, type), isExactPlace};

    const std::string shown = checker.report().excerpt(span);
    const std::string ref = "the ref " + inQuotes(name);
    const Symbol* cause = readOnlyCause(*value);
    if (cause != nullptr || (value->isConstant() && value->literal != Literal::Plain)) {
        const bool isRef = cause != nullptr && cause->as<Variable>().role == Variable::Role::Reference;
        const std::string what = isRef ? inQuotes(cause->name) + " is a const ref"
                                       : (cause != nullptr ? inQuotes(cause->name) : shown) + " is const";
        return {checker.fail(
            span, what + ", so " + ref + " cannot name it; declare that a 'const ref', or give it a variable")};
    }
    if (!value->isPlace() || isInLiteral(*value))
        return {checker.fail(span, ref + " needs a variable, an element or a field, which " + shown +
                                       " is not; a 'const ref' takes any value")};
    if (!isExactPlace)
        return {checker.fail(span, ref + " needs a place of exactly the type " + sema::name(*type) + ", but " + shown +
                                       " has type " + sema::name(*value->type))};
    return {value, true};
}

Expressions bindReference(Checker& checker, Variable& reference, const Shape& shape, ast::Passing passing,
                          const Symbol* readOnlyAs) {
    Expressions hidden = hiddenOperands(checker, reference, shape);
    Expression* place = checker.nodes().copy(fillIn(checker, shape.place, hidden, reference.span));
    place->readOnlyAs = readOnlyAs;
    nameThePlace(checker, reference, place, passing);
    return hidden;
}

void nameThePlace(Checker& checker, Variable& reference, const Expression* place, ast::Passing passing) {
    Expression* named = checker.nodes().copy(place);
    if (passing != ast::Passing::Value) named->reference = &reference;
    if (passing == ast::Passing::ConstReference) named->readOnlyAs = &reference;

    reference.role = Variable::Role::Reference;
    reference.type = place->type;
    reference.place = named;
}

const Expression* evaluateOnce(Checker& checker, const Variable& reference, const Shape& shape, Statements& code) {
    const Expressions hidden = hiddenOperands(checker, reference, shape);
    for (size_t i = 0; i < hidden.size(); i++) {
        auto& assignment = checker.nodes().newStatement<Assignment>(reference.syntax->span);
        assignment.target = hidden[i];
        assignment.value = shape.operands[i];
        code.push_back(&assignment);
    }
    return fillIn(checker, shape.place, hidden, reference.span);
}

// ---- Using

const Expression* useOfReference(Checker& checker, const Variable& reference, Span span) {
    if (reference.place == nullptr)
        return checker.fail(span, inQuotes(reference.name) + " is needed to work out its own place");
    return fillIn(checker, reference.place, {}, span);
}

void noteStoreThrough(const Expression& place) {
    if (const Symbol* reference = referenceOf(place)) const_cast<Symbol*>(reference)->as<Variable>().isAssigned = true;
}

bool allowsAddress(Checker& checker, const Expression& place, Span span) {
    const Symbol* reference = referenceOf(place);
    if (reference == nullptr) return true;

    checker.report().error(span, inQuotes(reference->name) +
                                     " is a ref, which has no address; pass it on as a ref, or use a pointer instead");
    return false;
}

}  // namespace poly8::sema
