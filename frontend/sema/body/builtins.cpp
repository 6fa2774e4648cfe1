// The builtin functions: one table row each, and a rule that checks and folds a family of them.
#include <algorithm>
#include <cmath>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

struct BuiltinCall;

struct Row {
    std::string_view name;
    size_t arguments;
    const Expression* (*rule)(BuiltinCall&);
    Builtin builtin = Builtin::Abs;
    TypeKind type = TypeKind::Void;  // what the rule reads, writes or makes
};

constexpr size_t kAnyNumber = SIZE_MAX;

struct BuiltinCall {
    Checker& checker;
    const Row& row;
    const ast::Expression& call;
    ast::Expressions written;  // a copy, since a call whose type is open is finished later
    Types& types = checker.types;
    Span span = call.span;

    const Type* rowType() const { return types.get(row.type); }
    std::string role() const { return "an argument of " + inQuotes(row.name); }
    const Expression* argument(size_t index) const { return checker.value(*written[index]); }
    Expressions openArguments() const {
        Expressions open;
        for (const ast::Expression* each : written) open.push_back(checker.openValue(*each));
        return open;
    }
    Expressions meetingArguments() const { return checker.settleTogether(openArguments()); }
    const Expression* integer(uint32_t room) const { return checker.toInteger(roomyArgument(room), role()); }
    const Expression* address(size_t index) const {
        return checker.toAddress(checker.item(*written[index], types.address()));
    }

    const Expression* number(const Expression* value) const {
        return value->type->is(TypeKind::Float) ? value : checker.toInteger(value, role());
    }

    // Gives a value whose type is open this many bytes, of the sign that it needs.
    const Expression* withRoom(const Expression* value, uint32_t size) const {
        if (value->open == nullptr) return value;
        return checker.settle(value, {types.integer(size, value->open->needs.lowest < 0)});
    }
    const Expression* roomyArgument(uint32_t size) const { return withRoom(checker.openValue(*written[0]), size); }

    // These builtins move bits, so the sign is no matter.
    const Expression* bits(size_t index, const Type* type) const {
        const Expression* value = type->scalarSize > 1 ? checker.item(*written[index], type) : argument(index);
        const bool isAlike =
            value->type->isInteger() && type->isInteger() && value->type->scalarSize == type->scalarSize;
        return isAlike ? checker.coerce(value, type) : checker.convert(value, type);
    }

    const Expression* place(size_t index) const {
        const Expression* target = checker.target(*written[index]);
        if (target->isError() || target->type->isInteger() || target->type->isAnyPointer()) return target;
        return checker.fail(target->span, role() + " must be an integer, not " + name(*target->type));
    }

    const Expression* make(const Type* type, Expressions operands) const {
        return checker.builtin(row.builtin, type, span, std::move(operands));
    }

    // As loosely typed as `from`.
    const Expression* folded(int64_t value, const Type* type, const Expression* from) const {
        Expression* made = checker.integer(value, type, span);
        made->literal = from->literal == Literal::No ? Literal::No : Literal::Plain;
        return made;
    }

    const Expression* folded(int64_t value, const Expression* from) const {
        return folded(value, smallestType(types, value, value), from);
    }
};

bool allAre(const Expressions& operands, ExpressionKind kind) {
    return std::ranges::all_of(operands, [&](const Expression* operand) { return operand->is(kind); });
}

const Expression* absoluteOf(const BuiltinCall& call, const Expression* settled) {
    const Expression* value = call.number(settled);
    if (value->is(ExpressionKind::Real)) return call.checker.real(std::abs(value->real), call.span, value->literal);
    if (!value->type->isInteger()) return call.make(value->type, {value});
    const Type* type = call.types.integer(value->type->scalarSize, false);
    if (value->isConstant()) return call.folded(std::abs(value->integer), type, value);
    return value->type->isSigned ? call.make(type, {value}) : call.checker.cast(value, type, call.span);
}

// In `uword distance = abs(algo.sum(steps))` the sum is as wide as the receiver.
const Expression* checkAbs(BuiltinCall& call) {
    const Expression* value = call.checker.openValue(*call.written[0]);
    if (value->open == nullptr || value->open->needs.onlySignIsOpen)
        return absoluteOf(call, call.checker.settle(value, {nullptr}));

    const auto finish = [call, value](const Receivers& receivers) {
        const bool expectsNothing = receivers.empty() || receivers[0] == nullptr;
        return absoluteOf(call, expectsNothing ? call.checker.settle(value, {nullptr})
                                               : call.withRoom(value, receivers[0]->scalarSize));
    };
    const Type* type = call.types.integer(value->open->needs.ownType(call.types)->scalarSize, false);
    return call.checker.leaveOpen({Needs::toWiden(*type), finish}, type, call.span);
}

const Expression* checkSign(BuiltinCall& call) {
    const Expression* value = call.number(call.roomyArgument(4));
    const Type* byte = call.types.get(TypeKind::Byte);
    if (!value->isConstant()) return call.make(byte, {value});
    const double number = call.checker.coerce(value, call.types.real())->real;
    return call.folded(number < 0 ? -1 : number > 0 ? 1 : 0, byte, value);
}

const Expression* checkSqrt(BuiltinCall& call) {
    const Expression* value = call.number(call.roomyArgument(2));
    const Type* type = value->type;
    if (value->isError()) return value;
    if (value->isConstant()) {
        const double number = call.checker.coerce(value, call.types.real())->real;
        if (number < 0) return call.checker.fail(call.span, "a negative number has no square root");
        if (value->is(ExpressionKind::Real)) return call.checker.real(std::sqrt(number), call.span, value->literal);
        return call.folded(static_cast<int64_t>(std::sqrt(number)), value);
    }
    if (type->is(TypeKind::Float)) return call.make(type, {value});
    if (type->is(TypeKind::Long)) return call.make(call.types.uword(), {value});
    return call.make(call.types.ubyte(), {call.checker.convert(value, call.types.integer(type->scalarSize, false))});
}

// Converts the arguments to one type, which must hold the value of each. False after an error.
bool unify(const BuiltinCall& call, Expressions& operands) {
    for (const Expression*& operand : operands) operand = call.checker.toInteger(operand, call.role());
    if (std::ranges::any_of(operands, &Expression::isError)) return false;
    if (allAre(operands, ExpressionKind::Integer)) return true;
    const Type* type = call.checker.commonType(operands);
    const auto holds = [&](const Expression* operand) { return call.checker.converts(operand, type); };
    if (type == nullptr || (call.row.builtin != Builtin::Compare && !std::ranges::all_of(operands, holds))) {
        std::string list;
        for (const Expression* operand : operands) list += (list.empty() ? "" : " and ") + name(*operand->type);
        call.checker.error(call.span,
                           inQuotes(call.row.name) + " cannot be used on " + list + "; cast them to one type");
        return false;
    }
    for (const Expression*& operand : operands) operand = call.checker.coerce(operand, type);
    return true;
}

const Type* typeOfConstants(BuiltinCall& call, const Expressions& operands) {
    const auto [lowest, highest] = std::ranges::minmax(operands, {}, &Expression::integer);
    uint32_t size = 1;
    for (const Expression* operand : operands) size = std::max(size, operand->type->scalarSize);
    return smallestType(call.types, lowest->integer, highest->integer, size);
}

const Expression* extremeOf(const BuiltinCall& call, Expressions operands) {
    if (!unify(call, operands)) return call.checker.faulty(call.span);
    if (!allAre(operands, ExpressionKind::Integer)) return call.make(operands[0]->type, operands);
    const auto lower = [](const Expression* one, const Expression* other) { return one->integer < other->integer; };
    const Expression* chosen = call.row.builtin == Builtin::Min ? std::min(operands[0], operands[1], lower)
                               : call.row.builtin == Builtin::Max
                                   ? std::max(operands[0], operands[1], lower)
                                   : std::max(std::min(operands[0], operands[2], lower), operands[1], lower);
    return call.folded(chosen->integer, chosen->type, chosen);
}

const Expression* checkExtreme(BuiltinCall& call) {
    return call.checker.passReceiverOn(call.openArguments(), call.span,
                                       [call](const Expressions& settled) { return extremeOf(call, settled); });
}

// divmod and cmp, which are never folded.
const Expression* checkPair(BuiltinCall& call) {
    Expressions operands = call.meetingArguments();
    if (!unify(call, operands)) return call.checker.faulty(call.span);
    if (call.row.builtin == Builtin::DivMod && operands[1]->isConstant() && operands[1]->integer == 0)
        return call.checker.fail(call.span, "division by zero");
    const Type* type = allAre(operands, ExpressionKind::Integer) ? typeOfConstants(call, operands) : operands[0]->type;
    return call.make(call.types.none(),
                     {call.checker.coerce(operands[0], type), call.checker.coerce(operands[1], type)});
}

const Expression* checkLowPart(BuiltinCall& call) {
    const Expression* value = call.integer(call.rowType()->scalarSize);
    if (value->isConstant()) return call.folded(value->integer, call.rowType(), value);
    if (value->isError()) return value;
    return call.checker.node(ExpressionKind::Convert, call.rowType(), call.span, {value});
}

const Expression* checkHighPart(BuiltinCall& call) {
    const Expression* value = call.checker.asDeclared(call.integer(2 * call.rowType()->scalarSize));
    if (value->isError()) return value;
    const Type* part = call.rowType();
    if (value->type->scalarSize <= part->scalarSize) {
        value = call.checker.coerce(value, call.types.integer(value->type->scalarSize, false));
        value = call.checker.coerce(value, call.types.integer(2 * part->scalarSize, false));
    }
    if (!value->isConstant()) return call.make(part, {value});
    return call.folded(wrap(value->integer >> (8 * (value->type->scalarSize - part->scalarSize)), *part), value);
}

const Expression* checkLmh(BuiltinCall& call) {
    return call.make(call.types.none(), {call.checker.coerce(call.integer(4), call.types.longInteger())});
}

const Expression* checkJoin(BuiltinCall& call) {
    const Type* part = call.types.integer(call.rowType()->scalarSize / call.written.size(), false);
    Expressions operands;
    int64_t value = 0;
    for (size_t i = 0; i < call.written.size(); i++) {
        operands.push_back(call.bits(i, part));
        value = value << (8 * part->scalarSize) | operands.back()->integer;
    }
    if (allAre(operands, ExpressionKind::Integer)) return call.checker.integer(value, call.rowType(), call.span);
    return call.make(call.rowType(), operands);
}

const Expression* checkPeek(BuiltinCall& call) {
    call.checker.requireFloats(call.rowType(), call.span);
    return call.checker.memoryAt(call.argument(0), call.rowType(), call.span);
}

// The call statement turns this Binary with no operator into an assignment.
const Expression* checkPoke(BuiltinCall& call) {
    const Expression* place = checkPeek(call);
    return call.checker.combine(Operator::None, call.types.none(), place, call.bits(1, call.rowType()));
}

const Expression* checkPokemon(BuiltinCall& call) {
    const Expression* address = call.address(0);
    return call.make(call.types.ubyte(), {address, call.bits(1, call.types.ubyte())});
}

const Expression* checkPush(BuiltinCall& call) { return call.make(call.types.none(), {call.bits(0, call.rowType())}); }

const Expression* checkPlain(BuiltinCall& call) {
    call.checker.requireFloats(call.rowType(), call.span);
    return call.make(call.rowType(), {});
}

const Expression* checkRotate(BuiltinCall& call) { return call.make(call.types.none(), {call.place(0)}); }

const Expression* checkSetByte(BuiltinCall& call) {
    const Expression* place = call.place(0);
    if (place->type->scalarSize == 1) return call.checker.fail(place->span, call.role() + " must be a word or a long");
    return call.make(call.types.none(), {place, call.bits(1, call.types.ubyte())});
}

const Expression* checkSwap(BuiltinCall& call) {
    const Expression* one = call.checker.target(*call.written[0]);
    const Expression* other = call.checker.target(*call.written[1]);
    const bool areAlike = call.checker.converts(one, other->type) && call.checker.converts(other, one->type);
    if (!areAlike || one->type->is(TypeKind::Struct))
        return call.checker.fail(call.span,
                                 "'swap' cannot exchange " + name(*one->type) + " and " + name(*other->type));
    return call.make(call.types.none(), {one, other});
}

const Expression* checkIndirectCall(BuiltinCall& call) {
    const bool isFar = call.row.builtin != Builtin::Call;
    Expressions operands;
    if (isFar) operands.push_back(call.bits(0, call.types.ubyte()));
    operands.push_back(call.address(operands.size()));
    if (call.row.builtin == Builtin::CallFar) operands.push_back(call.bits(2, call.types.uword()));
    if (call.row.builtin == Builtin::CallFar2) {
        while (operands.size() < 5) operands.push_back(call.bits(operands.size(), call.types.ubyte()));
        operands.push_back(call.bits(5, call.types.boolean()));
    }
    return call.make(call.types.uword(), operands);
}

const Expression* checkLen(BuiltinCall& call) {
    if (isArrayLiteral(*call.written[0])) {
        const std::optional<uint32_t> length = call.checker.literalLength(*call.written[0]);
        return length ? call.checker.number(*length, call.span) : call.checker.faulty(call.span);
    }
    const Expression* array = call.argument(0);
    if (array->type->is(TypeKind::Array)) return call.checker.number(array->type->length, call.span);
    if (array->isError() || array->type->is(TypeKind::Slice)) return call.make(call.types.uword(), {array});
    const std::string hint = array->type == call.types.text() ? "; strings.length measures a text at run time" : "";
    return call.checker.fail(array->span, "'len' needs an array or a str variable, not " + name(*array->type) + hint);
}

// The type that an expression names; null if it is a value.
const Type* typeWrittenAs(Checker& checker, const ast::Expression& written) {
    if (written.kind == ast::ExpressionKind::Type) {
        const ast::TypeName& type = *written.types[0];
        if (!type.dimensions.empty()) return checker.fail(type.span, "name an array variable, not an array type")->type;
        return checker.elementType(type);
    }
    const ast::Path path = pathOf(written);
    const Symbol* symbol = path.empty() ? nullptr : checker.peek(path);
    if (symbol == nullptr && path.size() == 1 && path[0].text == "pointer") return checker.types.address();
    if (symbol == nullptr || symbol->is(SymbolKind::Variable) || symbol->is(SymbolKind::Constant)) return nullptr;
    return checker.typeNamed(*checker.findSymbol(path), written.span);
}

const Expression* checkSizeof(BuiltinCall& call) {
    const Type* type = typeWrittenAs(call.checker, *call.written[0]);
    if (type == nullptr) {
        const Expression* value = call.argument(0);
        const bool isUntyped = value->literal == Literal::Untyped && value->type->isInteger();
        type = isUntyped ? call.types.longInteger() : value->type;
    }
    if (type->isError()) return call.checker.faulty(call.span);
    if (type->is(TypeKind::Slice))
        return call.checker.fail(call.span, "the size of an array parameter is not a constant; 'len' gives its length");
    return call.checker.number(call.checker.sizeOfType(type), call.span);
}

const Expression* checkOffsetof(BuiltinCall& call) {
    const ast::Expression& member = *call.written[0];
    const auto refuse = [&] {
        return call.checker.fail(member.span, "'offsetof' needs a struct's field, as in Node.next");
    };
    if (member.kind != ast::ExpressionKind::Member) return refuse();
    const Type* type = typeWrittenAs(call.checker, *member.operands[0]);
    if (type == nullptr) type = call.checker.value(*member.operands[0])->type;
    if (type->isError()) return call.checker.faulty(call.span);
    if (type->is(TypeKind::Pointer)) type = type->element;
    if (!type->is(TypeKind::Struct)) return refuse();
    const Field* field = call.checker.findField(type, member.text, member.span);
    return field != nullptr ? call.checker.number(field->offset, call.span) : call.checker.faulty(call.span);
}

const Expression* checkMemory(BuiltinCall& call) { return call.checker.memoryBlock(call.call, call.written); }

const Expression* checkAssert(BuiltinCall& call) {
    return call.make(call.types.none(), {call.checker.condition(*call.written[0])});
}

const Expression* checkAssertEqual(BuiltinCall& call) {
    const Expressions operands = call.meetingArguments();

    // `==` would compare where they lie.
    const auto isArray = [](const Expression* operand) { return operand->type->isAnyArray(); };
    const bool comparesText = operands[0]->type->isString || operands[1]->type->isString;
    const bool hasList = isArrayLiteral(*call.written[0]) || isArrayLiteral(*call.written[1]);
    if (hasList || (std::ranges::all_of(operands, isArray) && !comparesText))
        return call.checker.fail(call.span, "'assert_eq' cannot compare arrays; compare their elements in a loop");

    const Expression* equal = call.checker.binary(Operator::Equal, operands[0], operands[1], call.span);
    if (equal->isError()) return equal;
    if (comparesText) return call.checker.builtin(Builtin::Assert, call.types.none(), call.span, {equal});
    if (equal->is(ExpressionKind::Binary)) return call.make(call.types.none(), equal->operands);
    const bool isReal = operands[0]->is(ExpressionKind::Real) || operands[1]->is(ExpressionKind::Real);
    const Type* type = isReal                           ? call.types.real()
                       : operands[0]->type->isInteger() ? call.types.longInteger()
                                                        : operands[0]->type;
    return call.make(call.types.none(),
                     {call.checker.coerce(operands[0], type), call.checker.coerce(operands[1], type)});
}

constexpr Row kRows[] = {
    {"abs", 1, checkAbs, Builtin::Abs},
    {"assert", 1, checkAssert, Builtin::Assert},
    {"assert_eq", 2, checkAssertEqual, Builtin::AssertEqual},
    {"call", 1, checkIndirectCall, Builtin::Call},
    {"callfar", 3, checkIndirectCall, Builtin::CallFar},
    {"callfar2", 6, checkIndirectCall, Builtin::CallFar2},
    {"clamp", 3, checkExtreme, Builtin::Clamp},
    {"cmp", 2, checkPair, Builtin::Compare},
    {"divmod", 2, checkPair, Builtin::DivMod},
    {"len", 1, checkLen, Builtin::Length},
    {"lmh", 1, checkLmh, Builtin::Lmh},
    {"lsb", 1, checkLowPart, {}, TypeKind::Ubyte},
    {"lsw", 1, checkLowPart, {}, TypeKind::Uword},
    {"max", 2, checkExtreme, Builtin::Max},
    {"memory", kAnyNumber, checkMemory},
    {"min", 2, checkExtreme, Builtin::Min},
    {"mklong", 4, checkJoin, Builtin::MakeLong, TypeKind::Long},
    {"mklong2", 2, checkJoin, Builtin::MakeLong2, TypeKind::Long},
    {"mkword", 2, checkJoin, Builtin::MakeWord, TypeKind::Uword},
    {"msb", 1, checkHighPart, Builtin::Msb, TypeKind::Ubyte},
    {"msw", 1, checkHighPart, Builtin::Msw, TypeKind::Uword},
    {"offsetof", 1, checkOffsetof},
    {"peek", 1, checkPeek, {}, TypeKind::Ubyte},
    {"peekbool", 1, checkPeek, {}, TypeKind::Bool},
    {"peekf", 1, checkPeek, {}, TypeKind::Float},
    {"peekl", 1, checkPeek, {}, TypeKind::Long},
    {"peekp", 1, checkPeek, {}, TypeKind::Address},
    {"peekw", 1, checkPeek, {}, TypeKind::Uword},
    {"poke", 2, checkPoke, {}, TypeKind::Ubyte},
    {"pokebool", 2, checkPoke, {}, TypeKind::Bool},
    {"pokebowl", 2, checkPoke, {}, TypeKind::Bool},
    {"pokef", 2, checkPoke, {}, TypeKind::Float},
    {"pokel", 2, checkPoke, {}, TypeKind::Long},
    {"pokemon", 2, checkPokemon, Builtin::Pokemon},
    {"pokep", 2, checkPoke, {}, TypeKind::Address},
    {"pokew", 2, checkPoke, {}, TypeKind::Uword},
    {"pop", 0, checkPlain, Builtin::Pop, TypeKind::Ubyte},
    {"popf", 0, checkPlain, Builtin::Pop, TypeKind::Float},
    {"popl", 0, checkPlain, Builtin::Pop, TypeKind::Long},
    {"popp", 0, checkPlain, Builtin::Pop, TypeKind::Address},
    {"popw", 0, checkPlain, Builtin::Pop, TypeKind::Uword},
    {"push", 1, checkPush, Builtin::Push, TypeKind::Ubyte},
    {"pushf", 1, checkPush, Builtin::Push, TypeKind::Float},
    {"pushl", 1, checkPush, Builtin::Push, TypeKind::Long},
    {"pushp", 1, checkPush, Builtin::Push, TypeKind::Address},
    {"pushw", 1, checkPush, Builtin::Push, TypeKind::Uword},
    {"rol", 1, checkRotate, Builtin::Rol},
    {"rol2", 1, checkRotate, Builtin::Rol2},
    {"ror", 1, checkRotate, Builtin::Ror},
    {"ror2", 1, checkRotate, Builtin::Ror2},
    {"rrestore", 0, checkPlain, Builtin::RestoreRegisters},
    {"rsave", 0, checkPlain, Builtin::SaveRegisters},
    {"setlsb", 2, checkSetByte, Builtin::SetLsb},
    {"setmsb", 2, checkSetByte, Builtin::SetMsb},
    {"sgn", 1, checkSign, Builtin::Sign},
    {"sizeof", 1, checkSizeof},
    {"sqrt", 1, checkSqrt, Builtin::Sqrt},
    {"swap", 2, checkSwap, Builtin::Swap},
};
static_assert(std::ranges::is_sorted(kRows, {}, &Row::name));

const Row* findRow(std::string_view name) {
    const Row* row = std::ranges::lower_bound(kRows, name, {}, &Row::name);
    return row != std::end(kRows) && row->name == name ? row : nullptr;
}

}  // namespace

bool isBuiltin(std::string_view name) { return findRow(name) != nullptr; }

void suggestBuiltins(Suggestion& suggestion) {
    for (const Row& row : kRows) suggestion.consider(row.name);
}

const Expression* Checker::checkBuiltin(std::string_view name, const ast::Expression& written,
                                        const ast::Expressions& arguments) {
    const Row& row = *findRow(name);
    if (row.arguments != kAnyNumber && row.arguments != arguments.size())
        return fail(written.span, inQuotes(name) + " takes " + counted(row.arguments, "argument") + ", not " +
                                      std::to_string(arguments.size()));
    BuiltinCall request{*this, row, written, arguments};
    return row.rule(request);
}

}  // namespace poly8::sema
