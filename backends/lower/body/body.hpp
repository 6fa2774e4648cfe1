// Turns the statements of one sub into IR, strictly in the order of evaluation, and with no optimization.
//
//     total += price * 2          %0 = load [main.total]
//                                 %1 = load [main.price]
//                                 %2 = mul %1, 2
//                                 %3 = add %0, %2
//                                 store [main.total] %3
//
// Every named variable is memory here; the optimizer promotes to SSA values those that it may. No value lives from one
// statement to the next, except a loop's own state. That goes through memory too if the loop has a *side entry*: a
// label or assembly, by which control may enter it without passing its header.
//
// The class is one, since its parts call each other recursively, but each group of its functions has a file.
//
// Terms: to *pin* the sub is to mark it ir::Pinned, so that it is never inlined, keeps Prog8's calling convention and
// keeps its variables in memory. A *place* is an expression that denotes memory. A *split* array holds all its
// elements' low bytes and then all their high bytes.
#pragma once

#include <functional>
#include <initializer_list>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

struct CountLimit;

// Of two integer types.
constexpr Type wider(Type one, Type other) { return ir::bitsOf(one) < ir::bitsOf(other) ? other : one; }

// A counter only has to come back to 0, so 256 passes fit in a byte, and 65536 in a word.
constexpr Type counterTypeFor(uint64_t passes) {
    if (passes <= 1U << 8) return Type::I8;
    return passes <= 1U << 16 ? Type::I16 : Type::I32;
}

class Body : private ir::Builder {
public:
    // `names` is the sub, or for an initializer the block.
    Body(Lowering& shared, FunctionId which, sema::Scope& names);

    void lowerSub();
    void lowerInitializer(const sema::Statement& initializer);

private:
    using Expression = sema::Expression;
    using Values = std::vector<ValueId>;
    using Incoming = std::vector<std::pair<BlockId, ValueId>>;  // a phi's operands, as Builder::phi takes them

    // How the parts of a struct or an array lie in memory. See arrays.cpp.
    struct Spread {
        Arrangement arrangement = Arrangement::Packed;
        const sema::Variable* variable = nullptr;  // only for Columns: the array,
        uint32_t column = 0;                       // and the first of its columns that is meant
        uint32_t rows = 1;                         // the product of the lengths of the arrays on the way here
    };

    // Memory whose address has been evaluated, so that it can be read and written without doing that again.
    struct Access {
        Type type = Type::Void;  // Void for a struct or an array
        ir::Place place;
        std::vector<ir::Place> upperBytes;  // in a split array or a column, where `place` has only the lowest byte
        Spread spread;
    };

    // An array, an array parameter or a slice whose address has been evaluated.
    struct Array {
        struct Outer {
            const sema::Type* type = nullptr;
            ValueId length = ValueId::None;
        };

        const sema::Type* type = nullptr;
        ir::Place start;                 // of `outer`
        ValueId length = ValueId::None;  // an I16, or an I32 constant for more than a word counts
        Spread spread;
        Outer outer;                    // the array that a slice is a part of; otherwise this one again
        ValueId first = ValueId::None;  // where in that a slice starts, unless at 0
    };

    // An evaluated value of any type. It has one of `value`, `parts` and `memory`, or else is all zeros. See
    // struct_values.cpp.
    struct Datum {
        const sema::Type* type = nullptr;  // may be null beside a `value`
        ValueId value = ValueId::None;     // a scalar
        std::vector<Datum> parts;          // one for each field or element
        std::optional<Access> memory;      // it has not been loaded from here yet
        bool isCaptured = false;           // nothing changes that memory during this statement
    };
    using Data = std::vector<Datum>;

    // What to do with each pair of scalars in two values. See struct_walks.cpp.
    struct Walk {
        std::function<void(const Datum&, const Datum&)> action;
        bool compares = false;  // then the action also gets any struct that has a case of `==`
    };

    // Run-time checks apply to memory that is read or written, but not to a place whose address is only taken.
    enum class Purpose : uint8_t { Access, AddressOnly };

    enum class ResultUse : uint8_t { Used, Dropped };

    // A value that must last through other statements. Past a side entry it cannot be an SSA value, since its
    // definition would not dominate its use, so there it waits in a synthetic variable.
    enum class Storage : uint8_t { Ssa, Memory };
    struct Held {
        ValueId value = ValueId::None;
        SymbolId variable = SymbolId::None;  // if it is in memory
    };

    struct Loop {
        BlockId body;
        BlockId latch;  // where `continue` goes
        BlockId exit;   // where `break` goes
    };

    // A value that Prog8's own code generator would have left in a 6502 register. See machine_code.cpp.
    struct RegisterValue {
        ir::Location location = ir::Location::Any;
        ValueId value = ValueId::None;
    };
    using RegisterValues = std::vector<RegisterValue>;

    // The operands of one of the BASIC ROM's float routines. See rom_arithmetic.cpp.
    struct RomOperands {
        const Expression& first;
        const Expression& other;
        bool otherIsLeft = false;  // in the source
        bool roundsFirst = false;
    };

    struct PendingDefer {
        const sema::Defer* statement = nullptr;
        SymbolId wasReached = SymbolId::None;  // a bool variable
    };

    // A `return` that jumps to the shared epilogue.
    struct PendingReturn {
        BlockId from = BlockId::None;
        Values values;
    };

    // ---- body.cpp: the sub's start and end, and basic blocks
    void receiveParameters();
    void clearLocals();
    size_t splitOffTrailingData(const sema::Statements& body);
    void finish();
    void startBlock(BlockId next);
    void jumpAndStart(BlockId next);
    void endWithJump(BlockId target);
    void endWith(Op terminator, Values operands);
    void continueIf(ValueId condition, BlockId otherwise);
    ValueId startJoin(BlockId join, const Incoming& incoming);
    ValueId select(ValueId condition, ValueId ifTrue, ValueId ifFalse);
    ValueId either(ValueId condition, const std::function<ValueId()>& ifTrue, const std::function<ValueId()>& ifFalse);
    SymbolId temporary(const std::string& purpose, Type type);
    static Storage storageAcross(const sema::Statements& statements);
    Held hold(ValueId value, Storage storage);
    ValueId reload(const Held& held);
    void pin() { function.traits |= ir::Pinned; }
    bool isFloat(ValueId value) const { return typeOf(value) == Type::Float; }
    ValueId constantLike(ValueId value, int64_t number) { return constant(typeOf(value), number); }
    ValueId resizeUnsigned(ValueId integer, Type type) { return resize(integer, type, /*isSigned=*/false); }

    // ---- statements.cpp
    void statements(const sema::Statements& list, size_t count = SIZE_MAX);
    void statement(const sema::Statement& node);
    void assign(const sema::Assignment& node);
    void keepIncrementBinary(const sema::Assignment& node, ValueId result);
    void unpack(const sema::Unpack& node);
    void copyBytes(const ir::Place& target, const ir::Place& source, uint32_t size);
    void lowerIf(const sema::If& node);
    void lowerArm(BlockId first, const sema::Statements& body, BlockId end);
    void lowerWhen(const sema::When& node);
    void lowerOn(const sema::On& node);

    // ---- flag_definitions.cpp
    void defineFlags(FlagDefinition definition, std::span<const StatusFlag> flags);
    void defineFlags(const FlagDefinition& definition, std::initializer_list<StatusFlag> flags);
    void defineZeroAndNegative(ValueId value);
    void defineAssignedFlags(const Expression& source, ValueId result);
    void defineUnpackedFlags(const Expression& source, const Data& unpacked);
    void defineReturnedFlags(const sema::Sub& callee, const Values& results);
    bool followInterruptMasking(const sema::Sub& callee);
    ValueId readFlag(StatusFlag flag);
    ValueId testFlag(sema::Flag condition);

    // ---- machine_code.cpp
    void lowerAssembly(const sema::Statement& node, const RegisterValues& inRegisters);
    void noteRegisterValues(const Expression& source, const Values& results);
    void loadCpuState(const RegisterValues& inRegisters, uint32_t wanted);
    bool isDefinedByCompiledCode(StatusFlag flag) const;
    bool followsComparison() const;
    bool isMachineCodeNext() const;
    CodeEffects effectsOf(const assembler::Summary& summary) const;
    CodeEffects effectsOf(sema::Sub& sub);
    void defineFlagsAfter(ValueId code, CodeEffects effects);

    // ---- exits.cpp: labels, goto, return and defer
    BlockId blockAt(const sema::Symbol& label);
    void placeLabel(const sema::Symbol& label);
    void placeBreakpoint();
    void lowerGoto(const sema::Goto& node);
    void goTo(sema::Symbol& target);
    void goToSub(sema::Sub& target);
    void callAndReturn(sema::Sub& target, ResultUse use);
    void goToAddress(ValueId target);
    void lowerReturn(const sema::Return& node);
    SymbolId resultMemory(size_t number);
    void returnWith(Values values);
    void findDefers();
    void lowerDefer(const sema::Statement& node);
    void runDefers();
    void runDefersHolding(Values& values, Storage storage);
    void lowerEpilogue();

    // ---- loops.cpp
    Loop newLoop();
    void lowerLoopBody(const Loop& loop, const sema::Statements& body);
    Held enterCountedLoop(BlockId header, ValueId first, Storage storage);
    void closeCountedLoop(const Held& counter, ValueId next, ValueId goesOn, BlockId header, BlockId exit);
    void skipIfZero(ValueId count, BlockId exit);
    void lowerWhile(const sema::While& node);
    void lowerDoUntil(const sema::DoUntil& node);
    void lowerRepeat(const sema::Repeat& node);
    void lowerUnroll(const sema::Unroll& node);
    void lowerEach(const sema::ForEach& node);
    void branchOnMember(const Expression& test, BlockId yes, BlockId no);

    // ---- range_loops.cpp
    void lowerRange(const sema::ForRange& node);
    void lowerConstantStep(const sema::ForRange& node, ValueId first, ValueId last);
    ValueId isNotPast(const sema::ForRange& node, ValueId value, ValueId limit);
    void stepByConstant(const sema::ForRange& node, const Loop& loop, bool endsOnEquality, const Held& end);
    void lowerVariableStep(const sema::ForRange& node, ValueId first, ValueId last);

    // ---- places.cpp
    ir::Place placeOf(SymbolId symbol);
    Access variableAccess(const Expression& place);
    Access access(const Expression& place, Purpose purpose = Purpose::Access);
    bool isEven(const ir::Place& place) const;
    void addIndex(ir::Place& place, ValueId position, uint32_t stride = 1);
    ir::Place pointee(const Expression& address);
    ir::Place indirect(const Expression& place, Purpose purpose);
    void addSubscript(ir::Place& place, const Expression& subscript, uint32_t stride);
    ValueId addressOf(const ir::Place& place);
    ValueId addressOf(const Expression& expression);
    Access byteOf(const Access& whole, uint32_t number) const;
    ValueId read(const Access& from);
    ValueId readByte(const Expression& expression, uint32_t number);
    void write(const Access& to, ValueId value);

    // ---- arrays.cpp
    Array array(const Expression& place, Purpose purpose = Purpose::Access);
    Array arrayAt(const Access& memory, const sema::Type& type);
    Array slice(const Expression& expression, Purpose purpose);
    void checkSlice(ValueId count, ValueId first, ValueId length);
    ValueId positionIn(const Array& part, ValueId position);
    ValueId countOf(const Array& whole);
    Access element(const Array& whole, ValueId position);
    Access packedElement(const Array& whole, ValueId position);
    Access splitElement(const Array& whole, ValueId position);
    Access rowOf(const Array& whole, ValueId position);
    Access inColumn(const Access& row, const sema::Type& type);
    Access field(const Access& whole, const sema::Type& holder, size_t number);

    // ---- struct_values.cpp
    Datum datum(const Expression& expression);
    Data dataInOrder(const sema::Expressions& expressions);
    Datum compound(const Expression& list);
    Datum chosenDatum(const Expression& expression);
    Datum partOf(const Datum& whole, size_t number);
    Datum elementOf(const Datum& whole, ValueId position);
    ValueId scalarOf(const Datum& scalar);
    void appendScalars(const Datum& whole, Values& scalars);
    static Datum takeDatum(const sema::Type& type, std::span<const ValueId>& scalars);
    Datum capture(const Datum& given);
    void captureFrom(const Access& target, Datum& source);
    Access spill(const Datum& source);
    Access temporaryFor(const sema::Type& type);
    void keepTemporariesForLoop(size_t firstValue);
    void releaseTemporaries(size_t count);
    Values handOver(Data data, const std::function<SymbolId(size_t)>& destination);
    Values passArguments(const sema::Sub& callee, Data arguments);
    Data results(const Expression& expression, ResultUse use = ResultUse::Used);

    // ---- struct_walks.cpp
    void walk(const Datum& one, const Datum& other, const Walk& how);
    bool walksAsBytes(const Datum& one, const Datum& other, const Walk& how);
    void walkBytes(const Datum& one, const Datum& other, const Walk& how);
    void loopBelow(uint64_t end, uint32_t step, const std::function<void(ValueId)>& body);
    void copy(const Access& target, Datum source);
    void exchange(const Datum& one, const Datum& other);
    void continueIfEqual(const Datum& one, const Datum& other, BlockId otherwise);
    void branchOnEqualStructs(const Expression& test, BlockId equal, BlockId different);
    void assertEqualStructs(const Expression& assertion);
    void assignAggregate(const sema::Assignment& node, const Access& target);

    // ---- expressions.cpp
    ValueId value(const Expression& expression);
    ValueId operandValue(const Expression& expression);
    ValueId compute(const Expression& expression);
    Values values(const Expression& expression, ResultUse use = ResultUse::Used);
    ValueId conversion(const Expression& expression);
    ValueId floatOfUlong(ValueId integer);
    ValueId unary(const Expression& expression);
    ValueId arithmetic(const Expression& expression);
    ValueId integerArithmetic(const Expression& expression, ValueId left, ValueId right);
    ValueId floatArithmetic(sema::Operator op, ValueId left, ValueId right);
    ValueId floatOperation(Op op, Type result, Values operands);
    ValueId multiply(ValueId left, ValueId right);
    ValueId negate(ValueId operand);
    ValueId invert(ValueId truth) { return binary(Op::Xor, truth, constant(Type::I8, 1)); }
    ValueId less(ValueId left, ValueId right, bool isSigned);
    ValueId lessOrEqual(ValueId left, ValueId right, bool isSigned);
    ValueId equal(ValueId left, ValueId right);
    ValueId notEqual(ValueId left, ValueId right);
    ValueId isNonZero(ValueId operand) { return notEqual(operand, constantLike(operand, 0)); }

    // ---- rom_arithmetic.cpp
    bool usesRom(const sema::Type& type) const;
    ValueId romValue(const Expression& expression);
    ValueId romTerm(const Expression& term);
    std::pair<ValueId, ValueId> romOperands(const RomOperands& operands);
    ValueId romBinary(const Expression& term);
    ValueId romOperation(sema::Operator op, const RomOperands& operands);
    ValueId romInPlace(sema::Operator op, const Expression& old, const Expression& operand, bool oldIsLeft);
    void romAssign(const sema::Assignment& node, const Access& target);
    ValueId romComparison(const Expression& comparison);
    ValueId romCompare(sema::Operator op, ValueId left, ValueId right);
    ValueId romEqualInMemory(ValueId left, ValueId right);
    ir::Place bytesOfFloat(ValueId value);
    ValueId romFromInteger(ValueId integer, bool isSigned);
    ValueId romToInteger(ValueId operand, Type type, bool isSigned);
    ValueId romToUlong(ValueId operand);
    ValueId rounded(ValueId operand);

    // ---- conditions.cpp
    ValueId conditional(const Expression& expression);
    ValueId truthOf(const Expression& expression);
    ValueId truthOf(const std::function<void(BlockId, BlockId)>& branchTo);
    void branchOn(const Expression& condition, BlockId yes, BlockId no);
    void branchOnLogic(const Expression& test, BlockId yes, BlockId no);
    void branchOnList(const Expression& test, BlockId yes, BlockId no);
    void branchOnRange(const Expression& test, BlockId yes, BlockId no);

    // ---- calls.cpp
    Values arguments(const Expression& expression);
    Datum arrayArgument(const Expression& expression);
    Values lowerCall(const Expression& expression);
    Values callSymbol(sema::Symbol& callee, Values passed);
    Values currentParameters(const sema::Sub& sub);
    std::optional<Values> intrinsic(sema::Sub& sub);
    void setCarry(sema::Sub& sub, bool carry);
    ValueId readStatusRegister(sema::Sub& sub);
    ValueId farCallTo(sema::Sub& sub);
    Values callAddress(ValueId target, ir::Signature signature, Values passed, ResultUse use);
    Values callFar(const Values& operands, ResultUse use);
    ValueId callHelper(std::string_view qualifiedName, Values passed, Type result);

    // ---- builtins.cpp
    Values builtin(const Expression& expression, ResultUse use);
    Values builtinOfValues(const Expression& expression, const Values& operands, ResultUse use);
    ValueId minimum(ValueId left, ValueId right, bool isSigned);
    ValueId maximum(ValueId left, ValueId right, bool isSigned);
    ValueId absolute(ValueId operand, bool isSigned);
    ValueId sign(ValueId operand, bool isSigned);
    ValueId squareRoot(ValueId operand, Type result, bool isSigned);
    Values divideWithRemainder(ValueId dividend, ValueId divisor, bool isSigned);
    Values lowThreeBytes(ValueId whole);
    ValueId makeLong(const Values& bytes);
    void rotate(const Expression& expression);
    void setByte(const Expression& expression);
    ValueId withByte(ValueId whole, ValueId byte, sema::Builtin which);
    void swapPlaces(const Expression& expression);
    ValueId keep(const Expression& variable, const Expression& source);
    ValueId exchangeByte(const Expression& expression);
    void compare(ValueId left, ValueId right);
    void push(ValueId pushed);
    ValueId pop(Type type);
    void saveOrRestoreRegisters(sema::Builtin which);

    // ---- runtime_checks.cpp
    bool checks() const { return lowering.settings.checks; }
    void require(ValueId holds, ir::TrapKind kind, const Values& reported = {});
    void callCheckFailure(ir::TrapKind kind, Values reported);
    void checkBounds(ValueId position, const Array& whole);
    void checkDivisor(ValueId divisor);
    void assertEqual(const Expression& expression, const Values& operands);
    void limitCounts(const Expression& call, Values& passed);
    ValueId highestCount(const CountLimit& limit, Type type);

    Lowering& lowering;
    FunctionId id;
    Routine& routine;
    sema::Scope& scope;

    // Where lowering stands.
    bool isReachable = true;                         // control may reach the current block
    const sema::Statement* nextStatement = nullptr;  // the one after the current statement, in its list
    std::vector<Loop> loops;                         // the innermost last

    // What the checked tree's two placeholders stand for in the current statement.
    const Access* assignmentTarget = nullptr;  // ExpressionKind::Previous reads this
    Data sourceResults;                        // ExpressionKind::Result is one of these

    RegisterValues registerValues;         // left by the statement before
    std::vector<DefinitionId> savedFlags;  // the definitions that mark each sys.irqsafe_set_irqd
    int64_t pushedBytes = 0;               // by `push` less `pop`, counted in source order

    std::set<const Expression*> addressesForRefs;  // the arguments that the checker has made up for `ref` parameters

    std::vector<size_t> activeTemporaries;              // positions in Routine::temporaries
    std::multimap<uint32_t, SymbolId> freeTemporaries;  // by size

    std::map<uint32_t, BlockId> labels;  // by sema::Symbol::id
    std::set<uint32_t> dataLabels;       // those in Routine::trailingData, which have no block

    std::vector<PendingDefer> defers;  // in the order in which they run: the last in the source first
    bool isInDeferredCode = false;
    BlockId epilogue = BlockId::None;
    std::vector<PendingReturn> returns;
    std::map<size_t, SymbolId> deferredResults;  // by number: where large results wait for the epilogue
};

// For as long as it lives, the instructions that a Builder makes get the source position `where`, if that is valid.
class SpanScope {
public:
    SpanScope(Span& current, Span where) : span(current), outer(current) {
        if (where.valid()) span = where;
    }
    SpanScope(const SpanScope&) = delete;
    SpanScope& operator=(const SpanScope&) = delete;
    ~SpanScope() { span = outer; }

private:
    Span& span;
    Span outer;
};

}  // namespace poly8::lower
