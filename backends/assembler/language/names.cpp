// How the interpreter defines names and looks them up. There are three kinds:
//
//     loop  lda #0       a label      defined once in a pass, and usable above its definition
//     size = 8           a constant   likewise
//     n := 0             a variable   may change as the statements run, and so must be set before it is used
//
// The SymbolTable keeps their values from pass to pass. This file has the rules of the language on top of that.
//
// An entry's `pass` is the latest pass that defined it, or 0 if none has. A `given` symbol came from the compiler, and
// assembly cannot define it again. A value's `origin` is the same value as symbol plus offset, if it has that form.
#include <fmt/core.h>

#include "backends/assembler/language/expression/bit_strings.hpp"
#include "backends/assembler/language/expression/operators.hpp"
#include "backends/assembler/language/interpreter.hpp"

namespace poly8::assembler {

// ---- Defining

// The symbol that a definition of this name, at the current place, is about. It has no new value yet.
SymbolId Interpreter::declare(std::string_view name, SymbolKind kind) {
    if (name == "+") return symbols.declareNameless(scope, Nameless::ForwardLabel, current->span);
    if (name == "-") return symbols.declareNameless(scope, Nameless::BackwardLabel, current->span);
    if (name.empty()) throw AssemblyError{fmt::format("'{}' needs a name before it", current->word), name};

    // After its dot, a local label in Motorola syntax may have anything, even a number: `.1`.
    const bool isMotorolaLocal = isMotorola() && name.starts_with('.');
    const bool isName = isMotorolaLocal ? name.size() > 1 : dottedNameLength(name) == name.size();
    if (!isName) throw AssemblyError{fmt::format("'{}' is not a name", name), name};

    SymbolId owner = scope;
    const size_t lastDot = name.rfind('.');
    if (lastDot != std::string_view::npos && lastDot != 0) {
        // `tools.size = 8` adds a member to another scope.
        const std::string_view qualifier = name.substr(0, lastDot);
        owner = symbols.find(scope, qualifier);
        if (owner == SymbolId::None) throw AssemblyError{fmt::format("'{}' is not defined", qualifier), name};
        name.remove_prefix(lastDot + 1);
    } else if (name.starts_with(isMotorola() ? '.' : '_')) {
        // `_loop` belongs to the last ordinary label, so that each routine can have one.
        if (symbols[scope].lastLabel != SymbolId::None) owner = symbols[scope].lastLabel;
        if (kind == SymbolKind::Label) kind = SymbolKind::Local;
    }
    return symbols.declare(owner, name, kind, current->spanOf(name));
}

// Asks to define the symbol for this pass. False if the definition is to be passed over, because there is another.
bool Interpreter::claim(SymbolId id, std::string_view name) {
    SymbolTable::Entry& entry = symbols[id];
    const bool isTaken = entry.given || symbols.definedInThisPass(id);

    // A definition in `.weak` is a default. It gives way in silence to one above it, and to an ordinary one below it,
    // which the pass before has seen.
    const bool wasStrong = entry.pass != 0 && !entry.weak;
    if (inWeak && (isTaken || wasStrong)) return false;

    if (isTaken && !entry.weak) {
        // The emitter drops faults when there are very many, and then there is none to add the note to.
        const size_t faultsBefore = emitter.faults.size();
        fault(name, fmt::format("'{}' is defined twice", name));
        if (emitter.faults.size() > faultsBefore && program[id].span.valid())
            emitter.faults.back().notes.push_back({program[id].span, "the other definition is here"});
        return false;
    }

    entry.weak = inWeak;
    entry.variable = false;
    return true;
}

// Gives the statement's label the current address. None if it has no label, or if that is defined elsewhere.
SymbolId Interpreter::defineLabel(const Statement& statement) {
    if (statement.label.empty()) return SymbolId::None;
    const SymbolId id = declare(statement.label, SymbolKind::Label);
    if (!claim(id, statement.label)) return SymbolId::None;

    // The name may have been an equate in an earlier pass, or in `.weak`.
    program[id].definition.reset();
    emitter.label(id);
    if (program[id].kind != SymbolKind::Local) symbols[scope].lastLabel = id;
    return id;
}

// Records, for size(label), what has been emitted since the address `start`. The label may be None.
void Interpreter::setSizeSince(SymbolId label, int64_t start) {
    if (label != SymbolId::None) symbols.setSize(label, static_cast<uint32_t>(emitter.position.address - start));
}

// size = 8        n := 0        n += 1        * = $c000
void Interpreter::executeAssignment(const Statement& statement) {
    Value value = assignedValue(statement);
    const std::string_view name = statement.label;
    if (statement.operation == Operation::Equate) return equate(name, std::move(value));

    if (statement.operation == Operation::Origin) {
        if (value.known()) emitter.moveTo(toInteger(value, *this));
        return;
    }

    // In a macro or a block, `n += 1` changes the variable outside it, while `n := 1` makes one of its own.
    const SymbolId outer = statement.operation == Operation::Update ? symbols.find(scope, name) : SymbolId::None;
    if (outer != SymbolId::None) return setVariable(outer, name, std::move(value));
    assign(name, std::move(value));
}

// The right side of an assignment. That of `n += 1` is `n + 1`.
Value Interpreter::assignedValue(const Statement& statement) {
    Value right = valueOf(statement.operands);
    if (statement.operation != Operation::Update) return right;

    const std::string_view binaryOperator = statement.word.substr(0, statement.word.size() - 1);
    return applyBinary(binaryOperator, lookUp(statement.label), right, *this);
}

void Interpreter::equate(std::string_view name, Value value) {
    const SymbolId id = declare(name, SymbolKind::Constant);
    if (!claim(id, name)) return;

    // `high = table + 1` is kept in that form too, for printed assembly, and so that an alias leads to its members.
    program[id].definition.reset();
    if (isRealSymbol(value.origin.symbol)) program[id].definition = value.origin;
    symbols.define(id, std::move(value));
}

// Sets a variable of the current scope.
void Interpreter::assign(std::string_view name, Value value) {
    setVariable(declare(name, SymbolKind::Constant), name, std::move(value));
}

void Interpreter::setVariable(SymbolId id, std::string_view name, Value value) {
    SymbolTable::Entry& entry = symbols[id];
    if (entry.given || (symbols.definedInThisPass(id) && !entry.variable))
        throw AssemblyError{fmt::format("'{}' is not a variable of the assembler, so it cannot be changed", name),
                            name};
    entry.variable = true;

    // `*` would mean another address wherever the variable is used, so only its number is kept.
    if (value.origin.symbol == SymbolId::Here) value.origin = {};
    symbols.define(id, std::move(value));
}

// ---- Looking up

// The scopes that `.with` has opened rank after the current scope, but before those around it.
SymbolId Interpreter::find(std::string_view name) {
    const SymbolId usual = symbols.find(scope, name);
    if (usual != SymbolId::None && program[usual].scope == scope) return usual;

    const std::string_view firstPart = name.substr(0, name.find('.'));
    for (auto opened = openedScopes.rbegin(); opened != openedScopes.rend(); ++opened)
        if (symbols.member(*opened, firstPart) != SymbolId::None) return symbols.find(*opened, name);
    return usual;
}

Value Interpreter::lookUp(std::string_view name) {
    if (name == "*") return currentAddress();

    const bool isAnonymous = name.starts_with('+') || name.starts_with('-');
    const SymbolId id = isAnonymous ? symbols.findAnonymous(scope, name) : find(name);
    if (id != SymbolId::None) return valueOfSymbol(id, name);

    // In the first pass every forward reference ends here. Its fault is forgotten when the next pass begins.
    const std::string closest = isAnonymous ? "" : symbols.closestName(scope, name);
    const std::string hint = closest.empty() ? "" : "; did you mean '" + closest + "'?";
    fault(name, fmt::format("'{}' is not defined in assembly{}", name, hint));
    return {};
}

// The value of `*`.
Value Interpreter::currentAddress() {
    // In `.word *, *` both are the address of the first word, although that has been emitted before the second is read.
    const OperationGroup group = groupOf(current->operation);
    const bool isInData = group == OperationGroup::Numbers || group == OperationGroup::String;
    Value here = integerValue(isInData ? statementAddress : emitter.position.address);

    // `bne *+4` stays in that form in listings.
    if (current->operation == Operation::Instruction) here.origin = address(SymbolId::Here);
    return here;
}

// `name` is how the symbol is written here, for messages.
Value Interpreter::valueOfSymbol(SymbolId id, std::string_view name) {
    // This may be the first use of a `.proc`, which the next pass must then assemble.
    SymbolTable::Entry& entry = symbols[id];
    if (!entry.used) symbols.markChanged();
    entry.used = true;

    // A variable's name will stand for other values later, so it cannot stay in the operand. Nor can that of a string,
    // a list or a real.
    if (entry.variable && !symbols.definedInThisPass(id))
        throw AssemblyError{fmt::format("the variable '{}' is used before it is set", name), name};
    if (entry.variable || (entry.value.known() && entry.value.kind != Value::Kind::Integer)) return entry.value;

    // The symbol exists, but its definition depends on itself or on a name that is reported as undefined.
    const OperandValue number = symbols.valueOf(id);
    if (!number.known) {
        fault(name, fmt::format("the value of '{}' cannot be worked out", name), FaultKind::FollowOnError);
        return {};
    }

    // A constant keeps what its definition gave it, such as a width or a `#`. In 64tass a label is a bit string of one
    // byte in zero page, and otherwise of two, which `.text label` shows.
    Value result = entry.value.known() ? entry.value : integerValue(0);
    if (isLabel(id) && !isMotorola()) result = bitsValue(0, number.value <= 0xff ? 8 : 16);
    result.integer = number.value;
    result.origin = address(id);
    return result;
}

bool Interpreter::isLabel(SymbolId symbol) {
    return isRealSymbol(symbol) && program[symbol].kind != SymbolKind::Constant;
}

Value Interpreter::sizeOf(SymbolId symbol, SizeUnit unit) {
    if (!isRealSymbol(symbol)) throw AssemblyError{"'*' has no size"};
    return integerValue(program[symbol].size / (unit == SizeUnit::Elements ? symbols[symbol].elementSize : 1));
}

}  // namespace poly8::assembler
