// As on the machines, a function has one set of variables and slots, and only a recursive call saves them. Calls do not
// recurse in the compiler itself. Steps are counted a block at a time, at its terminator.
#include "backends/evaluator/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/evaluator/results.hpp"
#include "backends/evaluator/stop.hpp"
#include "backends/ir/evaluate.hpp"

namespace poly8::evaluator {
namespace {

using ir::index;
using ir::Op;
using Kind = sema::Failure::Kind;

// Past each of these there is an error. No machine's stack holds nearly as much.
constexpr size_t kDeepestCall = 100'000;
constexpr size_t kMostSavedValues = size_t{8} << 20;  // by recursive calls, or by `push`

// What lowering the evaluation's own code counts as, so that many small evaluations take no longer than one large one.
constexpr int64_t kStepsToStart = 200;

// A call saves this many values in the time of a step.
constexpr size_t kSavedPerStep = 4;

// The calls that a trace shows at each of its ends.
constexpr size_t kCallsShown = 6;

class Interpreter {
public:
    explicit Interpreter(Sandbox& owner) : sandbox(owner), memory(owner.memory), addresses(owner.memory.addresses) {}
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;

    // After a failure, calls are still under way.
    ~Interpreter() {
        for (const Frame& frame : frames)
            if (frame.callee->declared != nullptr) frame.callee->declared->activeCalls = 0;
    }

    void run(Callee& root) {
        frames.push_back({.callee = &root});
        const Operation* next = root.code.operations.data();
        while (next != nullptr) next = runUpToCallOrReturn(next);
    }

    void addTrace(sema::Failure& failure) const;

private:
    struct Frame {
        Callee* callee = nullptr;
        const Operation* call = nullptr;  // in the caller
        bool hasSaved = false;
    };

    struct Pushed {
        Value value = 0;
        ir::Type type = ir::Type::Void;
    };

    const Operation* runUpToCallOrReturn(const Operation* next);

    Location placeOf(const Operation& access, Value base, Value position) {
        if (access.place.object != nullptr) return access.place;
        return memory.locate(addresses.sum(addresses.sum(access.constant, base), position));
    }

    void takeSteps(const Operation& terminator) {
        memory.stepsLeft -= terminator.steps;
        if (memory.stepsLeft < 0)
            stop(fmt::format("it takes more than {},000,000 steps; look for a loop that never ends",
                             sema::kMostSteps / 1'000'000),
                 Kind::Limit);
    }

    // ---- Calls

    void pass(const Operation& operation, const Value* slots) {
        passed.clear();
        for (const ir::ValueId operand : operation.source->operands) passed.push_back(slots[index(operand)]);
    }

    // A hidden parameter that the caller knows nothing of is 0.
    Value received(const Operation& operation) const {
        const auto number = static_cast<size_t>(operation.source->immediate);
        return number < passed.size() ? passed[number] : 0;
    }

    const Operation* call(const Operation& operation) {
        Callee& callee = sandbox.callee(operation.source->symbol);
        if (callee.standIn) {
            passed = {callee.standIn(passed)};
            return &operation + 1;
        }
        if (frames.size() > kDeepestCall)
            stop("its calls go more than 100,000 deep; look for a recursion that never ends", Kind::Limit);

        Declared& declared = *callee.declared;
        if (std::exchange(declared.enteredIn, memory.evaluation) != memory.evaluation) memory.enter(*callee.sub);

        const bool recurses = declared.activeCalls != 0;
        if (recurses) save(callee);
        declared.activeCalls++;
        frames.push_back({&callee, &operation, recurses});
        return callee.code.operations.data();
    }

    // Null at the end of the evaluation.
    const Operation* leave() {
        const Frame frame = frames.back();
        frames.pop_back();
        if (frames.empty()) return nullptr;

        frame.callee->declared->activeCalls--;
        if (frame.hasSaved) restore(*frame.callee);
        return frame.call + 1;
    }

    // A local is saved a byte at a time, since it may be a struct.
    void save(const Callee& callee) {
        if (sandbox.extent != Sandbox::Extent::Whole) throw NeedsWholeProgram{};

        const size_t before = saved.size();
        for (Object* local : callee.ownLocals)
            for (uint32_t at = 0; at < local->size; at++) saved.push_back(memory.load({local, at}, ir::Type::I8));
        memory.stepsLeft -= static_cast<int64_t>(saved.size() - before + callee.code.slots.size() / kSavedPerStep) / 2;

        saved.insert(saved.end(), callee.code.slots.begin(), callee.code.slots.end());
        if (saved.size() > kMostSavedValues)
            stop("its calls go too deep; look for a recursion that never ends", Kind::Limit);
    }

    void restore(Callee& callee) {
        std::vector<Value>& slots = callee.code.slots;
        std::copy(saved.end() - std::ssize(slots), saved.end(), slots.begin());
        saved.resize(saved.size() - slots.size());

        for (auto local = callee.ownLocals.rbegin(); local != callee.ownLocals.rend(); ++local)
            for (uint32_t at = (*local)->size; at-- > 0; saved.pop_back())
                memory.store({*local, at}, ir::Type::I8, saved.back());
    }

    // ---- The rarer operations

    void push(Pushed value) {
        if (pushed.size() == kMostSavedValues / 2) stop("it pushes too much", Kind::Limit);
        pushed.push_back(value);
    }

    Value pop(ir::Type type) {
        if (pushed.empty() || pushed.back().type != type) stop("it pops a value that it has not pushed as one");
        const Value value = pushed.back().value;
        pushed.pop_back();
        return value;
    }

    // Operand 0 is the value, and each other one picks the successor of its own number.
    static uint32_t choose(const Operation& operation, const Callee& callee) {
        const std::vector<ir::ValueId>& operands = operation.source->operands;
        const Value value = number(callee.code.slots[operation.left]);
        size_t chosen = operands.size() - 1;
        while (chosen != 0 && callee.code.slots[index(operands[chosen])] != value) chosen--;
        return callee.code.blockStarts[index((*callee.function)[operation.source->block].successors[chosen])];
    }

    [[noreturn]] void trap(const Operation& operation, Value left, Value right) const;
    [[noreturn]] void refuse(const Operation& operation) const;

    Sandbox& sandbox;
    Memory& memory;
    const Addresses& addresses;

    std::vector<Frame> frames;
    const Operation* current = nullptr;  // in the last frame
    std::vector<Value> passed;           // the arguments of the last call, or the results of the last return
    std::vector<Value> saved;
    std::vector<Pushed> pushed;
};

// Gives the operation to go on with, in the frame that is then the last.
const Operation* Interpreter::runUpToCallOrReturn(const Operation* next) {
    Callee& callee = *frames.back().callee;
    const Operation* const first = callee.code.operations.data();
    Value* const slots = callee.code.slots.data();

    for (;;) {
        const Operation& operation = *next++;
        current = &operation;
        const Value left = slots[operation.left];
        const Value right = slots[operation.right];
        Value& result = slots[operation.result];

        const auto give = [&](Value ofNumbers) {
            result = isAddress(left | right) ? addresses.calculate(operation.op, operation.type, left, right)
                                             : ofNumbers & operation.constant;
        };

        switch (operation.op) {
            case Op::Load: result = memory.load(placeOf(operation, left, right), operation.type); break;
            case Op::Store: memory.store(placeOf(operation, left, right), operation.type, result); break;
            case Op::Phi: result = left; break;
            case Op::Param:
            case Op::Result: result = received(operation); break;
            case Op::Push: push({left, operation.type}); break;
            case Op::Pop: result = pop(operation.type); break;

            // The commonest are spelled out, for speed.
            case Op::Add: give(left + right); break;
            case Op::Sub: give(left - right); break;
            case Op::Mul: give(left * right); break;
            case Op::And: give(left & right); break;
            case Op::Or: give(left | right); break;
            case Op::Xor: give(left ^ right); break;
            case Op::Eq: give(left == right); break;
            case Op::Ne: give(left != right); break;
            case Op::ULt: give(left < right); break;
            case Op::ULe: give(left <= right); break;
            case Op::ZExt:
            case Op::Trunc: give(left); break;

            case Op::Jump:
                takeSteps(operation);
                next = first + operation.targets[0];
                break;
            case Op::Branch:
                takeSteps(operation);
                next = first + operation.targets[number(left) != 0 ? 0 : 1];
                break;
            case Op::Switch:
                takeSteps(operation);
                next = first + choose(operation, callee);
                break;
            case Op::Call: pass(operation, slots); return call(operation);
            case Op::Return:
                takeSteps(operation);
                pass(operation, slots);
                return leave();
            case Op::Trap: trap(operation, left, right);

            default:
                // Lowering has checked that a divisor is not zero, so every operation has a value.
                if (ir::isIntegerOperation(operation.op))
                    give(ir::evaluate(operation.op, operation.resultType, operation.type, left, right).value_or(0));
                else if (has(operation.op, ir::OnFloats))
                    result = sandbox.floats.calculate(operation.op, left, right);
                else
                    refuse(operation);
        }
    }
}

void Interpreter::trap(const Operation& operation, Value left, Value right) const {
    const auto failEquality = [](auto actual, auto expected) {
        stop(fmt::format("assert_eq fails, since {} is not {}", actual, expected), Kind::Assertion);
    };
    switch (static_cast<ir::TrapKind>(operation.source->immediate)) {
        case ir::TrapKind::Bounds:
            stop(fmt::format("the index {} is out of bounds for the length {}", number(left), number(right)));
        case ir::TrapKind::NullPointer: stop("it follows a null pointer");
        case ir::TrapKind::DivisionByZero: stop("it divides by zero");
        case ir::TrapKind::AssertEq:
            if (!isAddress(left | right))
                failEquality(ir::signedValue(ir::Type::I32, left), ir::signedValue(ir::Type::I32, right));
            break;
        case ir::TrapKind::AssertEqUnsigned:
            if (!isAddress(left | right)) failEquality(left, right);
            break;
        case ir::TrapKind::AssertEqBool: failEquality(left != 0, right != 0); break;
        case ir::TrapKind::AssertEqFloat:
            failEquality(sandbox.floats.decode(left), sandbox.floats.decode(right));
            break;
        case ir::TrapKind::Assert: break;
        default: stop("a run-time check fails");
    }
    stop("an assertion fails", Kind::Assertion);
}

void Interpreter::refuse(const Operation& operation) const {
    const sema::Sub* sub = frames.back().callee->sub;
    if (operation.op == Op::Unreachable && sub != nullptr) stop(sandbox.nameOf(*sub) + " ends without a 'return'");
    if (operation.op == Op::CallIndirect) stop("it calls an address; call the sub by its name");
    if (operation.op == Op::Goto) stop("it jumps out of its sub; call the other sub instead");
    stop("it runs assembly");
}

// The first frame is the constant's own expression, where the error stands.
void Interpreter::addTrace(sema::Failure& failure) const {
    std::vector<Note>& trace = failure.trace;
    const Operation* at = current;
    const char* what = failure.kind == Kind::Reported ? "called from here" : "it stops here";
    for (size_t depth = frames.size(); depth-- > 1; at = frames[depth].call, what = "called from here") {
        const size_t above = frames.size() - 1 - depth;
        if (above < kCallsShown || depth <= kCallsShown)
            trace.push_back(
                {at->source->span, std::string(what) + ", in " + sandbox.nameOf(*frames[depth].callee->sub)});
        else if (above == kCallsShown)
            trace.push_back({{}, fmt::format("and so on, through {} more calls", depth - kCallsShown)});
    }
}

}  // namespace

std::optional<sema::Outcome> interpret(Sandbox& sandbox, const sema::Evaluation& evaluation) {
    Memory& memory = sandbox.memory;
    memory.startEvaluation(evaluation.code);
    memory.stepsLeft = evaluation.steps - kStepsToStart;
    sandbox.floats.forgetResults();

    sema::Outcome outcome;
    Interpreter interpreter(sandbox);
    try {
        interpreter.run(sandbox.prepare(evaluation));
        outcome.scalars = readResult(sandbox, evaluation.code.target->symbol->as<sema::Variable>());
    } catch (const NeedsWholeProgram&) {
        return std::nullopt;
    } catch (Stop& stopped) {
        interpreter.addTrace(stopped.failure);
        outcome.failure = std::move(stopped.failure);
    }

    outcome.warnings = std::exchange(sandbox.warnings, {});
    outcome.steps = evaluation.steps - memory.stepsLeft;
    return outcome;
}

}  // namespace poly8::evaluator
