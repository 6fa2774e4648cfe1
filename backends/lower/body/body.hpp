// Turns the statements of one sub into IR, strictly in the order of evaluation. Named variables are memory; the
// optimizer promotes them. No value lives from one statement to the next, except a loop's own state, and that goes
// through memory where a label or assembly lets control enter the loop from the side.
#pragma once

#include <functional>
#include <initializer_list>

#include "backends/lower/lowering.hpp"
#include "backends/lower/refusals/counts.hpp"

namespace poly8::lower {

// Whether any statement, at any depth, passes the test.
bool anyStatement(const sema::Statements& statements, const std::function<bool(const sema::Statement&)>& test);

// Whether control may arrive among these statements other than from the first.
bool hasSideEntry(const sema::Statements& statements);

// Whether the statement runs machine code that may read the CPU's own registers and flags.
bool runsMachineCode(const sema::Statement* node);

class Body : private ir::Builder {
public:
    Body(Lowering& shared, FunctionId which, sema::Scope& names);

    void lowerSub();
    void lowerInitializer(const sema::Statement& initializer);

private:
    using Expression = sema::Expression;
    using Values = std::vector<ValueId>;

    // Memory whose address has been evaluated.
    struct Access {
        Type type = Type::Void;
        ir::Place place;
        std::optional<ir::Place> high;  // in a split array, where `place` has only the low byte
    };

    struct Array {
        const sema::Type* type = nullptr;
        ir::Place start;
        ValueId length = ValueId::None;  // an I16, or an I32 constant for more than a word counts
    };

    // A value that lasts through a loop.
    struct Kept {
        ValueId value = ValueId::None;
        SymbolId home = SymbolId::None;
    };

    struct Loop {
        BlockId body;
        BlockId next;
        BlockId exit;
    };

    using Incoming = std::vector<std::pair<BlockId, ValueId>>;

    using Leftovers = std::vector<std::pair<ir::Location, ValueId>>;

    // body.cpp: the sub's frame, and blocks
    void receiveParameters();
    void clearLocals();
    size_t splitOffData(const sema::Statements& body);
    void finish();
    void start(BlockId next);
    void flowTo(BlockId next);
    void leave(Op terminator, Values operands);
    ValueId merge(BlockId join, const Incoming& incoming);
    ValueId choose(ValueId condition, ValueId ifTrue, ValueId ifFalse);
    SymbolId temporary(const std::string& purpose, Type type);
    Kept keep(ValueId value, bool inMemory);
    ValueId fetch(const Kept& kept);
    void pin() { function.traits |= ir::Pinned; }
    ValueId like(ValueId value, int64_t number) { return constant(typeOf(value), number); }
    void defineFlags(FlagDefinition definition, std::initializer_list<StatusFlag> flags);
    ValueId readFlag(StatusFlag flag, bool isBranch);
    ValueId testFlag(sema::Flag flag);

    // statements.cpp
    void statements(const sema::Statements& list, size_t count = SIZE_MAX);
    void statement(const sema::Statement& node);
    void assign(const sema::Assignment& node);
    void defineAssignedFlags(const sema::Assignment& node, ValueId assigned);
    void unpack(const sema::Unpack& node);
    void copyStruct(const ir::Place& target, const ir::Place& source, uint32_t size);
    void lowerIf(const sema::If& node);
    void lowerWhen(const sema::When& node);
    void lowerOn(const sema::On& node);
    void lowerAssembly(const sema::Statement& node, const Leftovers& left);

    // leftovers.cpp
    void leaveInRegisters(const Expression& source, const Values& given);
    void passLeftovers(const Leftovers& left, uint32_t wanted);
    bool setsFlagsInProg8(StatusFlag flag) const;
    bool followsComparison() const;
    CodeEffects effectsOf(const assembler::Summary& summary) const;
    CodeEffects effectsOf(sema::Sub& sub);
    void defineFlagsAfter(ValueId code, CodeEffects effects);
    bool masksInterrupts(const sema::Sub& sub);

    // exits.cpp: labels, goto, return and defer
    BlockId blockAt(const sema::Symbol& label);
    void placeLabel(const sema::Symbol& label);
    void placeBreakpoint();
    void goTo(sema::Symbol& target);
    void goToAddress(ValueId target);
    void lowerReturn(const sema::Return& node);
    void returnWith(Values values);
    void findDefers();
    void runDefers();
    void lowerEpilogue();

    // loops.cpp
    Loop newLoop();
    void loopBody(const Loop& loop, const sema::Statements& body);
    void enterIf(ValueId condition, BlockId otherwise);
    Kept enterCounting(BlockId header, ValueId first, bool inMemory);
    void countOn(const Kept& counter, ValueId next, ValueId goesOn, BlockId header, BlockId exit);
    void lowerWhile(const sema::While& node);
    void lowerDoUntil(const sema::DoUntil& node);
    void lowerRepeat(const sema::Repeat& node);
    void lowerUnroll(const sema::Unroll& node);
    void lowerRange(const sema::ForRange& node);
    void stepByConstant(const sema::ForRange& node, const Loop& loop, bool isCounted, const Kept& end);
    void lowerRangeWithStep(const sema::ForRange& node, ValueId first, ValueId last);
    void lowerEach(const sema::ForEach& node);
    void branchOnMember(const Expression& test, BlockId yes, BlockId no);

    // places.cpp
    ir::Place placeOf(SymbolId symbol);
    Access variableAccess(const Expression& place);
    Access access(const Expression& place, bool isChecked = true);
    Array array(const Expression& place, bool isChecked = true);
    bool isEven(const ir::Place& place) const;
    Access element(const Array& whole, ValueId position);
    ValueId countOf(const Array& whole);
    ir::Place pointee(const Expression& address);
    ir::Place indirect(const Expression& place, bool isChecked);
    void addIndex(ir::Place& place, ValueId position, uint32_t stride = 1);
    ValueId addressOf(const ir::Place& place);
    ValueId addressOf(const Expression& expression);
    Access byteOf(const Access& whole, uint32_t number) const;
    ValueId read(const Access& from);
    ValueId readByte(const Expression& expression, uint32_t number);
    void write(const Access& to, ValueId value);

    // expressions.cpp
    ValueId value(const Expression& expression);
    ValueId operandValue(const Expression& expression);
    ValueId compute(const Expression& expression);
    Values values(const Expression& expression, bool isUsed = true);
    ValueId convert(ValueId operand, const sema::Type& from, const sema::Type& to);
    ValueId negate(ValueId operand);
    ValueId invert(ValueId truth) { return binary(Op::Xor, truth, constant(Type::I8, 1)); }
    ValueId less(ValueId left, ValueId right, bool isSigned, bool orEqual = false);
    ValueId equal(ValueId left, ValueId right);
    ValueId arithmetic(const Expression& expression);
    ValueId multiply(ValueId left, ValueId right);
    ValueId floatOperation(Op op, Type result, Values operands);
    ValueId conditional(const Expression& expression);
    ValueId truthOf(const Expression& expression);
    void branchOn(const Expression& condition, BlockId yes, BlockId no);
    void branchOnRange(const Expression& test, BlockId yes, BlockId no);

    // calls.cpp
    Values arguments(const Expression& expression);
    Values lowerCall(const Expression& expression);
    Values callSymbol(sema::Symbol& callee, Values passed);
    std::optional<Values> intrinsic(sema::Sub& sub);
    ValueId farCallTo(sema::Sub& sub);
    Values callAddress(ValueId target, ir::Signature signature, Values passed, bool isUsed);
    Values callFar(const Values& operands, bool isUsed);
    ValueId callHelper(std::string_view block, std::string_view name, Values passed, Type result);

    // builtins.cpp
    Values builtin(const Expression& expression, bool isUsed);
    ValueId calculate(const Expression& expression, const Values& operands);
    ValueId absolute(ValueId operand, bool isSigned);
    ValueId sign(ValueId operand, bool isSigned);
    ValueId squareRoot(ValueId operand, Type result);
    void rotate(const Expression& expression);
    void setByte(const Expression& expression);
    void compare(ValueId left, ValueId right);
    void moveRegisters(bool saves);

    // counts.cpp
    void limitCounts(const Expression& call, Values& passed);
    ValueId highestCount(const CountLimit& limit, Type type);

    // checks.cpp
    bool checks() const { return lowering.settings.checks; }
    void require(ValueId holds, ir::TrapKind kind, const Values& reported = {});
    void checkBounds(ValueId position, const Array& whole);
    void checkDivisor(ValueId divisor);
    void assertEqual(const Expression& expression, const Values& operands);

    Lowering& lowering;
    FunctionId id;
    Routine& routine;
    sema::Scope& scope;

    bool isLive = true;                          // control may reach the current block
    const sema::Statement* following = nullptr;  // the statement after the current one, in its list
    const Access* assigned = nullptr;            // what Previous reads
    Values results;                              // what Result reads
    Leftovers leftovers;                         // of the statement before
    std::vector<Loop> loops;
    std::map<uint32_t, BlockId> labels;  // by the symbol's id
    std::set<uint32_t> dataLabels;
    int64_t pushedBytes = 0;
    std::vector<uint32_t> savedFlags;  // the definitions that mark each sys.irqsafe_set_irqd

    std::vector<std::pair<const sema::Defer*, SymbolId>> defers;  // each with the variable that says it was reached
    bool isDeferred = false;
    BlockId epilogue = BlockId::None;
    std::vector<std::pair<BlockId, Values>> returns;
};

// Gives the instructions that are made in its lifetime another place in the source.
class At {
public:
    At(Span& current, Span where) : span(current), outer(current) {
        if (where.valid()) span = where;
    }
    At(const At&) = delete;
    At& operator=(const At&) = delete;
    ~At() { span = outer; }

private:
    Span& span;
    Span outer;
};

}  // namespace poly8::lower
