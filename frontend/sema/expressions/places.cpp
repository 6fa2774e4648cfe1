// The name resolver finds the symbol with which a dotted name starts. The remaining parts are selected here, one field
// at a time, and each pointer on the way is dereferenced without a `^^`.
//
// Terms:
// - An *Indirect* is the node for the memory at operands[0] plus the offset `integer`, plus operands[1] times `stride`
//   if it has an index.
// - A *split* array of words has all its low bytes first, and then all its high bytes.
// - An `asmsub` is written in assembly, and an `extsub` names a routine at a fixed address outside the program.
// - The *virtual registers* `cx16.r0` to `cx16.r15` are words in memory.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - `Found` is the resolver's answer: the symbol, the number of parts that named it, and any fields that an alias adds.
//   `^^T` is a pointer to T.
#include "frontend/sema/expressions/places.hpp"

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/configuration.hpp"
#include "frontend/sema/constants/constant_data.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/indexing.hpp"
#include "frontend/sema/references/references.hpp"

namespace poly8::sema {
namespace {

// A parameter of an asmsub or an extsub, unless it is one of `cx16.r0` and its kin, which lie in memory. The library's
// asmsubs may have statements, so their parameters are variables.
bool isInCpuRegister(const Symbol& symbol) {
    if (!symbol.is(SymbolKind::Variable) || symbol.as<Variable>().role != Variable::Role::Parameter) return false;

    const Sub& sub = symbol.parent->as<Sub>();
    // Those are named @R0 to @R15, and no register of a CPU starts with an R.
    const bool isVirtualRegister = symbol.as<Variable>().registerName.starts_with('R');
    return sub.form != Sub::Form::Plain && !sub.isLibrary && !isVirtualRegister;
}

// A variable that has no type yet, or a constant that has no value, is being resolved: `const N = N + 1`, `var x = x`.
const Expression* refuseCycle(Checker& checker, const Symbol& symbol, Span span) {
    return checker.fail(span, inQuotes(symbol.name) + " is needed to work out its own value");
}

// Each use is a copy, which has the position of the use.
const Expression* useOfConstant(Checker& checker, const Constant& constant, Span span) {
    Expression* use = checker.nodes().copy(constant.value);
    use->span = span;

    // In Prog8 a `const` without a type is a `const long`, so the two calculate alike: neither widens an operation. An
    // Untyped literal takes the type of the operand beside it, and `isDeclaredLong` lets `var`, `msb` and generic calls
    // get the long back. The library is written for poly8, and there a long is a long.
    const bool isTypedLong = use->isConstant() && use->type->is(TypeKind::Long) && use->literal == Literal::No;
    if (isTypedLong && !checker.inLibrary(span)) {
        use->type = smallestType(checker.types, use->integer, use->integer);
        use->literal = Literal::Untyped;
        use->isDeclaredLong = true;
    }
    return use;
}

const Expression* refuseAsValue(Checker& checker, const Symbol& symbol, Span span) {
    std::string message = inQuotes(symbol.name) + " is " + describe(symbol) + ", not a value";
    if (symbol.is(SymbolKind::Sub)) message += "; call it with (), or take its address with &";
    if (isGenericCallee(symbol) && checker.sources().file(span.file).text[span.end] == '<')
        message += "; put a calculated argument in parentheses, as in f<(N + 1)>()";
    if (symbol.is(SymbolKind::Label)) message += "; take its address with &";
    return checker.fail(span, std::move(message));
}

// A bare `max` is more likely a variable that was not declared than a forgotten call. With an alias it is the reverse.
const Expression* refuseBuiltinAsValue(Checker& checker, PathView path, Span span) {
    const std::string written = inQuotes(dotted(path));
    const bool isUndeclared = path.size() == 1 && checker.names().lookUp(path[0].text) == nullptr;
    const std::string start = isUndeclared ? "unknown name " + written + "; there is only" : written + " is";
    return checker.fail(span, start + " a builtin function, which must be called");
}

// `&handler`, `&label` and `&block`.
const Expression* addressOfCode(Checker& checker, Symbol& symbol, Operator op, Span span) {
    const std::string subject = inQuotes(symbol.name) + " is " + describe(symbol);
    if (!hasCodeAddress(symbol)) return checker.fail(span, subject + ", which has no address");
    if (op == Operator::TypedAddress) return checker.fail(span, subject + ", whose address has no type; write '&'");
    if (op == Operator::MsbAddress) return checker.fail(span, "'&>' needs a split word array");
    return checker.nodes().symbolAddress(&symbol, span);
}

// What `&&place` points to. For an array that is its first element, and for a split one the first low byte.
const Type* pointeeOf(const Types& types, const Type* placeType) {
    if (placeType->isSplit()) return types.ubyte();
    return placeType->isAnyArray() ? placeType->element : placeType;
}

// An array parameter that stands for a part of an array is a Slice, and no place itself.
bool isStored(const Expression& value) { return value.isPlace() || value.is(ExpressionKind::Slice); }

// The variable that the place is, or is a part of; null for memory behind a pointer.
Variable* variableOf(const Expression& place) {
    const Expression& root = rootOf(place);
    return root.is(ExpressionKind::Variable) ? &root.symbol->as<Variable>() : nullptr;
}

// Null if the place has an address, and otherwise the poisoned result.
const Expression* refuseAddress(Checker& checker, const Expression& place, Span span) {
    if (!isStored(place))
        return checker.fail(span, checker.report().excerpt(place.span) +
                                      " has no address: it is not a variable, or an element or a field of one");
    if (hasAddress(place)) return nullptr;

    const Variable& array = *variableOf(place);
    return checker.fail(span, checker.report().excerpt(place.span) +
                                  " has no address, because the compiler lays out the array of structs " +
                                  inQuotes(array.name) +
                                  "; use a 'ref' or a 'T[]' parameter, or declare the array @nosplit");
}

// Why the program cannot store to `value`, as the end of a message; empty if it can.
std::string_view whyNotAssignable(const Expression& value, const ast::Expression& written) {
    if (value.type->is(TypeKind::Slice)) return " is an array parameter, which cannot be reassigned";

    // `peek(address)` is checked to a place, but is written as a call.
    if (!value.isPlace() || written.kind == ast::ExpressionKind::Call)
        return pathOf(written).empty() ? " cannot be assigned to" : " is a constant, so it cannot be changed";

    if (value.type->isString) return " is a str, which cannot be assigned to; strings.copy changes its text";
    if (value.type->is(TypeKind::Array)) return " is an array, and only its elements can be assigned to";
    return {};
}

const Expression* placeOfName(Checker& checker, const ast::Expression& written) {
    if (const Expression* fact = checkTargetFact(checker, written)) return fact;
    const ast::Path path = pathOf(written);

    // `pathOf` gives the parts of a dotted name. It is empty for a field of something else, as in `enemies[i].health`.
    if (path.empty())
        return selectField(checker, checkValue(checker, *written.operands[0]), written.text, written.span);

    const Found found = checker.names().find(path);
    if (!found.builtin.empty()) return refuseBuiltinAsValue(checker, path, written.span);

    // The search has reported a name that it did not find.
    if (found.symbol == nullptr) return checker.nodes().poison(written.span);
    return valueOfName(checker, found, path, written.span);
}

}  // namespace

const Expression* checkName(Checker& checker, const ast::Expression& written) {
    return foldConstantPart(checker, placeOfName(checker, written));
}

// Only a scalar is ever folded, so only the last field or index needs to be kept from that.
const Expression* checkPlace(Checker& checker, const ast::Expression& written, const Type* wanted) {
    if (written.kind == ast::ExpressionKind::Index) return checkElement(checker, written);
    const bool isName = written.kind == ast::ExpressionKind::Name || written.kind == ast::ExpressionKind::Member;
    return isName ? placeOfName(checker, written) : checkValue(checker, written, wanted);
}

bool namesPlace(const Symbol& symbol) {
    const Expression* value = symbol.is(SymbolKind::Constant) ? symbol.as<Constant>().value : nullptr;
    return symbol.is(SymbolKind::Variable) || (value != nullptr && !value->type->isScalar());
}

const Expression* valueOfName(Checker& checker, const Found& found, PathView path, Span span) {
    Symbol& symbol = *found.symbol;
    if (found.partsUsed < path.size() && symbol.is(SymbolKind::GenericSub))
        return checker.fail(
            span,
            inQuotes(symbol.name) +
                " is a generic sub: each specialization has variables of its own, which cannot be named from outside");
    if (isInCpuRegister(symbol))
        return checker.fail(span,
                            inQuotes(symbol.name) +
                                " is passed in a register, so it is no variable; have the assembly store it in one");

    // Each node spans the name up to its own part. The last one also has any parentheses around the name.
    const auto spanOfFirst = [&](size_t parts) { return parts == path.size() ? span : spanOf(path.first(parts)); };
    const Expression* place = valueOfSymbol(checker, symbol, spanOfFirst(found.partsUsed));

    // With `alias hp = player.health`, the name `hp` adds a field that the source does not show. Aliases of aliases can
    // add many, so they count towards the limit on a program's size, as written expressions do.
    if (!checker.canMakeValues(found.fields.size(), span)) return checker.nodes().poison(span);
    for (const std::string_view name : found.fields) place = selectField(checker, place, name, place->span);

    for (size_t part = found.partsUsed; part < path.size(); part++)
        place = selectField(checker, place, path[part].text, spanOfFirst(part + 1));
    return place;
}

const Expression* valueOfSymbol(Checker& checker, Symbol& symbol, Span span) {
    if (symbol.is(SymbolKind::Variable)) {
        auto& variable = symbol.as<Variable>();
        if (variable.role == Variable::Role::Reference) return useOfReference(checker, variable, span);
        return variable.type != nullptr ? checker.nodes().variable(variable, span) : refuseCycle(checker, symbol, span);
    }
    if (symbol.is(SymbolKind::Constant)) {
        const auto& constant = symbol.as<Constant>();
        return constant.value != nullptr ? useOfConstant(checker, constant, span) : refuseCycle(checker, symbol, span);
    }
    return refuseAsValue(checker, symbol, span);
}

const Expression* selectField(Checker& checker, const Expression* base, std::string_view wanted, Span span) {
    if (base->type->isPointerToStruct()) base = dereference(checker, base, base->span);
    if (base->isError()) return checker.nodes().poison(span);
    if (!base->type->is(TypeKind::Struct))
        return checker.fail(span, checker.report().excerpt(base->span) + " has type " + name(*base->type) +
                                      ", which has no field " + inQuotes(wanted));

    const Field* field = findField(checker, base->type, wanted, span);
    if (field == nullptr) return checker.nodes().poison(span);

    if (!base->is(ExpressionKind::Indirect)) {
        Expression* part = checker.nodes().node(ExpressionKind::Field, field->type, span, {base});
        part->integer = field - base->type->symbol->as<Struct>().fields.data();
        return part;
    }

    // The struct is an Indirect, and its field is the same one, a little further on.
    Expression* place = checker.nodes().copy(base);
    place->type = field->type;
    place->integer += field->offset;
    place->span = span;
    return place;
}

const Expression* dereference(Checker& checker, const Expression* pointer, Span span) {
    if (pointer->isError()) return checker.nodes().poison(span);
    if (!pointer->type->is(TypeKind::Pointer))
        return checker.fail(span, "'^^' needs a typed pointer, but " + checker.report().excerpt(pointer->span) +
                                      " has type " + name(*pointer->type));

    // Lowering needs a struct's size to copy it, even if no field is ever named.
    requireLayout(checker, pointer->type->element);
    return checker.nodes().node(ExpressionKind::Indirect, pointer->type->element, span, {pointer});
}

const Expression* memoryAt(Checker& checker, const Expression* address, const Type* type, Span span) {
    address = toAddress(checker, address);
    if (address->isError()) return checker.nodes().poison(span);
    return checker.nodes().node(ExpressionKind::Indirect, type, span, {address});
}

const Expression* checkAddressOf(Checker& checker, const ast::Expression& written) {
    const ast::Expression& operand = *written.operands[0];
    if (operand.kind == ast::ExpressionKind::Index) return checkAddressOfElement(checker, written);

    const ast::Path path = pathOf(operand);
    if (path.empty()) return addressOfPlace(checker, checkPlace(checker, operand), written.op, written.span);

    // A name is looked up here, and not as a value, since subs, labels and blocks have addresses too.
    const Found found = checker.names().find(path);
    if (!found.builtin.empty()) return checker.fail(written.span, "a builtin function has no address");
    if (found.symbol == nullptr) return checker.nodes().poison(written.span);

    // With parts left over, as in `&enemy.health`, the name is a field, and so a place.
    if (found.partsUsed == path.size() && !namesPlace(*found.symbol))
        return addressOfCode(checker, *found.symbol, written.op, written.span);
    return addressOfPlace(checker, valueOfName(checker, found, path, operand.span), written.op, written.span);
}

const Expression* addressOfPlace(Checker& checker, const Expression* place, Operator op, Span span) {
    if (place->isError()) return checker.nodes().poison(span);
    if (!allowsAddress(checker, *place, span)) return checker.nodes().poison(span);
    if (const Expression* refused = refuseAddress(checker, *place, span)) return refused;

    // The two bytes of a split array's element lie apart. `&` and `&<` give the low one, and `&>` the high one.
    const bool isSplitElement = place->is(ExpressionKind::Element) && place->operands[0]->type->isSplit();
    if (op == Operator::MsbAddress && !isSplitElement && !place->type->isSplit())
        return checker.fail(span, "'&>' needs a split word array");
    if (op == Operator::TypedAddress && isSplitElement)
        return checker.fail(span, "no typed pointer can reach an element of a split array; declare it @nosplit");

    // Lowering must then assume that the variable may change through a pointer.
    if (place->is(ExpressionKind::Variable)) place->symbol->as<Variable>().isAddressTaken = true;
    markAddressTaken(*place);

    Types& types = checker.types;
    const Type* type = op == Operator::TypedAddress ? types.pointerTo(pointeeOf(types, place->type)) : types.address();
    Expression* address = checker.nodes().node(ExpressionKind::AddressOf, type, span, {place});
    address->op = op;
    return address;
}

const Expression* addressOfArray(Checker& checker, const Expression* array, const Type* type) {
    if (!allowsAddress(checker, *array, array->span)) return checker.nodes().poison(array->span);
    if (const Expression* refused = refuseAddress(checker, *array, array->span)) return refused;
    markAddressTaken(*array);
    return checker.nodes().node(ExpressionKind::AddressOf, type, array->span, {array});
}

// An array of scalars lies in memory anyway, and is marked only by `&` on the whole.
void markAddressTaken(const Expression& place) {
    Variable* variable = variableOf(place);
    if (variable == nullptr) return;

    const Type* held = variable->type->isAnyArray() ? variable->type->element : variable->type;
    if (held->is(TypeKind::Struct)) variable->isAddressTaken = true;
}

bool requireWritable(Checker& checker, const Expression& place) {
    if (const Symbol* protector = readOnlyCause(place)) {
        if (protector->as<Variable>().role == Variable::Role::StringLiteral) {
            checker.report().error(place.span,
                                   "this text is a constant, so it cannot be changed; copy it to a str variable");
            return false;
        }

        const bool isData = protector->is(SymbolKind::Variable) && protector->as<Variable>().isConstant;
        const std::string advice =
            isData ? " is const, so it cannot be changed; copy it to a variable, or leave out 'const'"
                   : " is a const ref, so nothing can be changed through it; leave out 'const'";
        checker.report()
            .error(place.span, inQuotes(protector->name) + advice)
            .note(protector->span, "it is declared here");
        return false;
    }

    noteStoreThrough(place);

    // Lowering then no longer trusts a scalar to keep its initial address, or a parameter its argument, when it checks
    // a count against the storage behind it. A store to an element leaves an array parameter the same array.
    Variable* variable = variableOf(place);
    if (variable != nullptr && !variable->type->is(TypeKind::Slice)) variable->isAssigned = true;
    return true;
}

const Expression* checkTarget(Checker& checker, const ast::Expression& written) {
    const Expression* place = checkPlace(checker, written);
    if (place->isError()) return place;
    if (!requireWritable(checker, *place)) return checker.nodes().poison(written.span);

    const std::string_view obstacle = whyNotAssignable(*place, written);
    if (!obstacle.empty()) return checker.fail(written.span, checker.report().excerpt(written.span).append(obstacle));
    return place;
}

}  // namespace poly8::sema
