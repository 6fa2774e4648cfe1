// Names, fields, elements and dereferences, and their addresses.
#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// Counts a negative index from the end.
const Expression* constantIndex(Checker& checker, const Expression* array, const Expression* index, uint32_t length) {
    const int64_t position = index->integer < 0 ? index->integer + length : index->integer;
    if (position >= 0 && position < length + (array->type->isString ? 1 : 0))
        return checker.number(position, index->span);
    return checker.fail(index->span, "the index " + std::to_string(index->integer) + " is outside " +
                                         checker.excerpt(array->span) + ", which has " + counted(length, "element"));
}

// Read as unsigned, a -1 would be element 255, where the constant -1 is the last. A sum with a signed offset is let
// through, as in Prog8: it is signed by the rules of arithmetic, yet its bits are the index that is meant.
bool refusesSign(Checker& checker, const Expression* index) {
    if (!index->is(ExpressionKind::Variable) || !index->type->isSigned || checker.inLibrary(index->span)) return false;
    checker.error(index->span, "an array's index cannot be a signed variable; declare " + checker.excerpt(index->span) +
                                   " unsigned, or cast it with 'as " +
                                   (index->type->scalarSize == 1 ? "ubyte'" : "uword'"));
    return true;
}

const Expression* arrayIndex(Checker& checker, const Expression* array, const Expression* index, uint32_t length) {
    if (index->isError()) return index;
    if (index->isConstant()) return constantIndex(checker, array, index, length);
    const bool needsByte = checker.machine.pointerSize == 2 && array->is(ExpressionKind::Variable) &&
                           array->type->length <= 256 && !checker.inLibrary(index->span);
    if (needsByte && index->type->scalarSize > 1)
        return checker.fail(index->span, "an array's index must be a ubyte on this machine, not " + name(*index->type));
    if (refusesSign(checker, index)) return checker.faulty(index->span);
    return checker.coerce(index, checker.types.integer(std::min(index->type->scalarSize, 2U), false));
}

const Expression* sliceIndex(Checker& checker, const Expression* slice, const Expression* index) {
    const Type* uword = checker.types.uword();
    if (index->isError()) return index;
    if (!index->isConstant()) {
        if (index->type->scalarSize > 2) return checker.fail(index->span, "an array's index cannot be a long");
        if (refusesSign(checker, index)) return checker.faulty(index->span);
        return checker.coerce(index, checker.types.integer(index->type->scalarSize, false));
    }
    if (!fits(std::abs(index->integer), *uword)) return checker.fail(index->span, "no array is this long");
    if (index->integer >= 0) return checker.number(index->integer, index->span);
    return checker.combine(Operator::Subtract, uword, checker.builtin(Builtin::Length, uword, index->span, {slice}),
                           checker.integer(-index->integer, uword, index->span));
}

const Expression* element(Checker& checker, const Expression* array, const Expression* index, Span span) {
    if (index->isError()) return checker.faulty(span);
    return checker.node(ExpressionKind::Element, array->type->element, span, {array, index});
}

// The flat index may wrap, or land in another row, so each of the two is checked against its own size.
const Expression* cellIndex(Checker& checker, const Expression* array, const Expression* index, uint32_t count,
                            bool isAccessed) {
    index = arrayIndex(checker, array, index, count);
    if (index->isConstant() || !isAccessed || !checker.settings.checks) return index;
    return checker.builtin(Builtin::Bounded, index->type, index->span,
                           {index, checker.integer(count, checker.types.uword(), index->span)});
}

const Expression* cell(Checker& checker, const Expression* array, const Expression* row, const Expression* column,
                       bool isAccessed, Span span) {
    const uint32_t columns = array->type->columns;
    row = cellIndex(checker, array, row, array->type->length / columns, isAccessed);
    column = cellIndex(checker, array, column, columns, isAccessed);
    const Type* type = array->type->length <= 256 ? checker.types.ubyte() : checker.types.uword();
    const Expression* start =
        checker.combine(Operator::Multiply, type, checker.coerce(row, type), checker.integer(columns, type, row->span));
    return element(checker, array, checker.combine(Operator::Add, type, start, checker.coerce(column, type)), span);
}

const Expression* indexPointer(Checker& checker, const Expression* pointer, const Expression* index, Span span) {
    const Type* type = pointer->type;
    const bool isAddress =
        type->isAnyPointer() || (type->isInteger() && pointer->isConstant()) || type == checker.addressInteger();
    if (!isAddress && type->is(TypeKind::Uword))
        return checker.fail(pointer->span, checker.excerpt(pointer->span) +
                                               " is a uword, which cannot hold an address on this machine; make it a "
                                               "'pointer', which can be indexed on all");
    if (!isAddress)
        return checker.fail(pointer->span, checker.excerpt(pointer->span) + " has type " + name(*type) +
                                               ", and only arrays, strings and pointers can be indexed");
    const Expression* first = type->is(TypeKind::Pointer) ? checker.dereference(pointer, span)
                                                          : checker.memoryAt(pointer, checker.types.ubyte(), span);
    if (first->isError() || index->isError()) return checker.faulty(span);
    Expression* place = checker.copy(first);
    const uint32_t stride = checker.sizeOfType(place->type);
    if (index->isConstant()) {
        place->integer = index->integer * stride;
    } else {
        const bool isTooWide = index->type->scalarSize > checker.machine.pointerSize;
        place->operands.push_back(isTooWide ? checker.coerce(index, checker.addressInteger()) : index);
        place->stride = stride;
    }
    return place;
}

const Expression* addressOfSymbol(Checker& checker, Symbol& symbol, Span span) {
    if (!hasCodeAddress(symbol))
        return checker.fail(span,
                            inQuotes(symbol.name) + " is " + std::string(describe(symbol)) + ", which has no address");
    Expression* address = checker.node(ExpressionKind::SymbolAddress, checker.types.address(), span);
    address->symbol = &symbol;
    return address;
}

const Expression* addressOfPlace(Checker& checker, const Expression* place, Operator op, Span span) {
    if (place->isError()) return checker.faulty(span);
    if (!place->isPlace())
        return checker.fail(
            span, checker.excerpt(place->span) + " has no address: it is not a variable, an element or a field");
    const bool isElement = place->is(ExpressionKind::Element);
    const bool isSplit = (isElement ? place->operands[0] : place)->type->isSplit;
    if (op == Operator::MsbAddress && !isSplit) return checker.fail(span, "'&>' needs a split word array");
    const Type* type = checker.types.address();
    if (op == Operator::TypedAddress) {
        if (isElement && isSplit)
            return checker.fail(span, "no typed pointer can reach an element of a split array; declare it @nosplit");
        type = checker.types.pointerTo(isSplit                     ? checker.types.ubyte()
                                       : place->type->isAnyArray() ? place->type->element
                                                                   : place->type);
    }
    if (place->is(ExpressionKind::Variable)) place->symbol->as<Variable>().isAddressTaken = true;
    Expression* address = checker.node(ExpressionKind::AddressOf, type, span, {place});
    address->op = op;
    return address;
}

// An open index is worked out in a uword, unless a ubyte reaches all of `base`.
const Expression* indexOf(Checker& checker, const ast::Expression& written, const Expression* base) {
    const bool isShort = base->type->is(TypeKind::Array) && base->type->length <= 256;
    const Expression* index = checker.openValue(*written.operands[1]);
    return checker.toInteger(checker.settle(index, {isShort ? nullptr : checker.types.uword()}), "an index");
}

const Expression* select(Checker& checker, const Expression* base, const Expression* index, Span span) {
    if (base->isError()) return checker.faulty(span);
    if (base->type->is(TypeKind::Array))
        return element(checker, base, arrayIndex(checker, base, index, base->type->length), span);
    if (base->type->is(TypeKind::Slice)) return element(checker, base, sliceIndex(checker, base, index), span);
    return indexPointer(checker, base, index, span);
}

// An element that is not accessed only has its address taken, and that may lie just past the end.
const Expression* indexed(Checker& checker, const ast::Expression& written, bool isAccessed) {
    const ast::Expression& inner = *written.operands[0];
    if (inner.kind != ast::ExpressionKind::Index || inner.operands[0]->kind == ast::ExpressionKind::Index) {
        const Expression* base = checker.value(inner);
        return select(checker, base, indexOf(checker, written, base), written.span);
    }

    const Expression* array = checker.value(*inner.operands[0]);
    const Expression* first = indexOf(checker, inner, array);
    if (array->type->columns != 0)
        return cell(checker, array, first, indexOf(checker, written, array), isAccessed, written.span);

    const Expression* row = select(checker, array, first, inner.span);
    if (!row->isError() && !row->type->isAnyPointer())
        return checker.fail(written.span, checker.excerpt(array->span) + " has one dimension, so it takes one index");
    return select(checker, row, indexOf(checker, written, row), written.span);
}

// &CONSTANT[n] is CONSTANT + n. A long constant may stand for an address in video memory, beyond those of the CPU, and
// the sum is then a long.
const Expression* addressOfElement(Checker& checker, const ast::Expression& written) {
    const ast::Expression& operand = *written.operands[0];
    if (operand.operands[0]->kind == ast::ExpressionKind::Index)
        return addressOfPlace(checker, indexed(checker, operand, false), written.op, written.span);

    const Expression* base = checker.value(*operand.operands[0]);
    const Expression* index = indexOf(checker, operand, base);
    if (written.op == Operator::Address && base->isConstant() && base->type->isInteger() && !index->isError()) {
        const Type* wide = checker.types.longInteger();
        const Expression* sum =
            checker.combine(Operator::Add, wide, checker.coerce(base, wide), checker.coerce(index, wide));
        const bool staysLong = base->isDeclaredLong || base->type == wide;
        if (staysLong && !checker.converts(sum->isConstant() ? sum : base, checker.types.address())) return sum;
    }
    return addressOfPlace(checker, select(checker, base, index, operand.span), written.op, written.span);
}

// A parameter of an asmsub or an extsub, unless it is one of `cx16.r0` and its kin. The library's asmsubs may
// have statements, so theirs are variables.
bool isInCpuRegister(const Symbol& symbol) {
    if (!symbol.is(SymbolKind::Variable) || symbol.as<Variable>().role != Variable::Role::Parameter) return false;
    const Sub& sub = symbol.parent->as<Sub>();
    return sub.form != Sub::Form::Plain && !sub.isLibrary && !symbol.as<Variable>().registerName.starts_with('R');
}

}  // namespace

const Expression* Checker::withFields(const Found& found, const ast::Path& path, Span span) {
    const auto upTo = [&](size_t part) { return part + 1 == path.size() ? span : join(path[0].span, path[part].span); };
    if (found.partsUsed < path.size() && found.symbol->is(SymbolKind::GenericSub))
        return fail(
            span,
            inQuotes(found.symbol->name) +
                " is a generic sub: each specialization has variables of its own, which cannot be named from outside");
    if (isInCpuRegister(*found.symbol))
        return fail(span, inQuotes(found.symbol->name) +
                              " is passed in a register, so it is no variable; have the assembly store it in one");
    const Expression* place = valueOf(*found.symbol, upTo(found.partsUsed - 1));
    if (!canMakeValues(found.fields.size(), span)) return faulty(span);
    for (const std::string_view name : found.fields) place = field(place, name, place->span);
    for (size_t part = found.partsUsed; part < path.size(); part++) place = field(place, path[part].text, upTo(part));
    return place;
}

const Expression* Checker::checkName(const ast::Expression& written) {
    const ast::Path path = pathOf(written);
    if (path.empty()) return field(value(*written.operands[0]), written.text, written.span);
    const Found found = find(path);
    if (!found.builtin.empty()) {
        const std::string known = path.size() == 1 && lookUp(path[0].text) == nullptr ? "unknown name " : "";
        return fail(written.span, known + inQuotes(dotted(path)) + (known.empty() ? " is" : "; there is only") +
                                      " a builtin function, which must be called");
    }
    return found.symbol != nullptr ? withFields(found, path, written.span) : faulty(written.span);
}

const Expression* Checker::field(const Expression* base, std::string_view wanted, Span span) {
    if (base->type->is(TypeKind::Pointer) && base->type->element->is(TypeKind::Struct))
        base = dereference(base, base->span);
    if (base->isError()) return faulty(span);
    if (!base->type->is(TypeKind::Struct))
        return fail(
            span, excerpt(base->span) + " has type " + name(*base->type) + ", which has no field " + inQuotes(wanted));
    const Field* found = findField(base->type, wanted, span);
    if (found == nullptr) return faulty(span);
    Expression* place = copy(base);
    place->type = found->type;
    place->integer += found->offset;
    place->span = span;
    return place;
}

const Expression* Checker::dereference(const Expression* pointer, Span span) {
    if (pointer->isError()) return faulty(span);
    if (!pointer->type->is(TypeKind::Pointer))
        return fail(span,
                    "'^^' needs a typed pointer, but " + excerpt(pointer->span) + " has type " + name(*pointer->type));
    sizeOfType(pointer->type->element);
    return node(ExpressionKind::Indirect, pointer->type->element, span, {pointer});
}

const Expression* Checker::memoryAt(const Expression* address, const Type* type, Span span) {
    address = toAddress(address);
    return address->isError() ? faulty(span) : node(ExpressionKind::Indirect, type, span, {address});
}

const Expression* Checker::checkIndex(const ast::Expression& written) { return indexed(*this, written, true); }

const Expression* Checker::checkAddressOf(const ast::Expression& written) {
    const ast::Expression& operand = *written.operands[0];
    if (operand.kind == ast::ExpressionKind::Index) return addressOfElement(*this, written);
    const ast::Path path = pathOf(operand);
    if (path.empty()) return addressOfPlace(*this, value(operand), written.op, written.span);
    const Found found = find(path);
    if (!found.builtin.empty()) return fail(written.span, "a builtin function has no address");
    if (found.symbol == nullptr) return faulty(written.span);
    if (found.partsUsed == path.size() && !found.symbol->is(SymbolKind::Variable))
        return addressOfSymbol(*this, *found.symbol, written.span);
    return addressOfPlace(*this, withFields(found, path, operand.span), written.op, written.span);
}

const Expression* Checker::target(const ast::Expression& written) {
    const Expression* place = value(written);
    if (place->isError()) return place;
    const auto reject = [&](std::string_view why) {
        return fail(written.span, excerpt(written.span) + std::string(why));
    };
    if (!place->isPlace() || written.kind == ast::ExpressionKind::Call)
        return reject(pathOf(written).empty() ? " cannot be assigned to" : " is a constant, so it cannot be changed");
    if (place->type->isString) return reject(" is a str, which cannot be assigned to; strings.copy changes its text");
    if (place->type->is(TypeKind::Slice)) return reject(" is an array parameter, which cannot be reassigned");
    if (place->type->is(TypeKind::Array)) return reject(" is an array, and only its elements can be assigned to");
    if (place->is(ExpressionKind::Variable)) place->symbol->as<Variable>().isAssigned = true;
    return place;
}

}  // namespace poly8::sema
