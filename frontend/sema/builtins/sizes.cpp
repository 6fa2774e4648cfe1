// The rules for `len`, `sizeof` and `offsetof`. They look only at the type of their argument, which is never evaluated,
// and give a literal. The one exception is `len` of an array parameter, which is known at run time.
//
// Terms:
// - A *Slice* is an array parameter: the address and the length of the caller's array.
// - `names().peek` looks up a name without reporting anything or counting as a use.
// - A *literal* is a constant that takes the type of the operand beside it, as a written number does.
#include "frontend/sema/builtins/rules.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema::rules {
namespace {

// In Prog8 a `const` without a type is a long, so its size is 4. Its uses, and those of a `const long`, are Untyped
// literals, whose own type is only the smallest for the value.
const Type* typeOfValue(const BuiltinCall& call) {
    // A calculation would not be run, and a literal has no type of its own.
    using enum ast::ExpressionKind;
    const ast::Expression& written = *call.written[0];
    const bool namesStorage = written.kind == Name || written.kind == Member || written.kind == Index ||
                              written.kind == Dereference || (written.kind == Prefix && isAddressOperator(written.op));
    if (!namesStorage)
        return call.checker.failType(written.span, "'sizeof' takes a type, a name, an element, a field or an address");

    const Expression* value = call.argument(0);
    const bool isUntypedInteger = value->literal == Literal::Untyped && value->type->isInteger();
    return isUntypedInteger ? call.types().longInteger() : value->type;
}

// A struct, or one that is a field of another, and where it starts in the outermost.
struct Holder {
    const Type* type = nullptr;
    uint32_t offset = 0;
};

// For what stands before the field's name in `offsetof`. A pointer starts the count afresh.
Holder holderNamedBy(Checker& checker, const ast::Expression& written) {
    const Symbol* before =
        written.kind == ast::ExpressionKind::Member ? checker.names().peek(*written.operands[0]) : nullptr;
    const bool isInScope = before != nullptr && (before->is(SymbolKind::Block) || before->is(SymbolKind::Sub));

    Holder holder;
    if (written.kind == ast::ExpressionKind::Member && !isInScope) {
        holder = holderNamedBy(checker, *written.operands[0]);
        if (!holder.type->is(TypeKind::Struct)) return holder;

        const Field* field = findField(checker, holder.type, written.text, written.span);
        if (field == nullptr) return {checker.types.error()};
        holder = {field->type, holder.offset + field->offset};
    } else {
        holder.type = typeSpelledBy(checker, written);
        if (holder.type == nullptr) holder.type = checkValue(checker, written)->type;
    }
    return holder.type->isPointerToStruct() ? Holder{holder.type->element} : holder;
}

}  // namespace

// A string's length is the one that it was declared with, without the terminator.
const Expression* length(const BuiltinCall& call) {
    // A list is only counted, so it need not have a type, and puts no array in the image.
    if (isArrayLiteral(*call.written[0])) {
        const std::optional<uint32_t> count = literalLength(call.checker, *call.written[0]);
        return count ? call.nodes().literal(*count, call.span) : call.nodes().poison(call.span);
    }

    const Expression* array = call.argument(0);
    if (array->isError()) return call.nodes().poison(call.span);
    if (array->type->is(TypeKind::Array)) return call.nodes().literal(array->type->length, call.span);
    if (array->type->is(TypeKind::Slice)) return call.make(call.types().uword(), {array});

    const std::string advice = array->type == call.types().text() ? "; strings.length measures a text at run time" : "";
    return call.checker.fail(array->span, "'len' needs an array or a str variable, not " + name(*array->type) + advice);
}

// `sizeof(Node)`, `sizeof(table)` or `sizeof(node^^)`, in bytes.
const Expression* size(const BuiltinCall& call) {
    const Type* type = typeSpelledBy(call.checker, *call.written[0]);
    if (type == nullptr) type = typeOfValue(call);

    if (type->isError()) return call.nodes().poison(call.span);
    if (type->is(TypeKind::Slice))
        return call.checker.fail(call.span, "the size of an array parameter is not a constant; 'len' gives its length");
    return call.nodes().literal(sizeOfType(call.checker, type), call.span);
}

// `offsetof(Node.next)` or `offsetof(Actor.at.y)`. A struct, or a pointer to one, may stand for its name.
const Expression* fieldOffset(const BuiltinCall& call) {
    Checker& checker = call.checker;
    const ast::Expression& member = *call.written[0];
    const auto refuse = [&] { return checker.fail(member.span, "'offsetof' needs a struct's field, as in Node.next"); };
    if (member.kind != ast::ExpressionKind::Member) return refuse();

    const auto [type, offset] = holderNamedBy(checker, *member.operands[0]);
    if (type->isError()) return call.nodes().poison(call.span);
    if (!type->is(TypeKind::Struct)) return refuse();

    const Field* field = findField(checker, type, member.text, member.span);
    return field != nullptr ? call.nodes().literal(offset + field->offset, call.span) : call.nodes().poison(call.span);
}

}  // namespace poly8::sema::rules
