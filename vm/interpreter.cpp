// The interpreter loop. vm/format/opcodes.inc says what each instruction does.
//
// The program is first turned into direct-threaded code: each instruction holds the address of its handler, which is a
// label in `loop` (a GNU extension). A handler ends by jumping straight to the next instruction's. So there is no
// central switch, and the host's branch predictor sees a separate jump after each kind of instruction.
//
// The program has been validated, so no register number or jump target is checked here. The loop is compiled twice: the
// copy that counts steps serves limits and profiles, and an ordinary run does not pay for them.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "vm/state.hpp"

namespace poly8::vm {
namespace {

static_assert(std::endian::native == std::endian::little, "memory is accessed in the host's byte order");

// An Instruction, ready to run.
struct Threaded {
    const void* handler = nullptr;
    uint32_t a = 0;
    uint32_t b = 0;
    uint32_t c = 0;
    uint32_t d = 0;
    const Threaded* target = nullptr;  // where d leads, if it is the number of an instruction
};

double asFloat(Register bits) { return std::bit_cast<double>(bits); }
Register fromFloat(double value) { return std::bit_cast<Register>(value); }

// The result has 64 bits, so that dividing the most negative long by -1 does not overflow in the host.
template <typename Unsigned>
int64_t asSigned(Register value) {
    return static_cast<std::make_signed_t<Unsigned>>(value);
}

// C++ leaves the conversion of a double that is out of range undefined, so it is first reduced modulo 2^32.
Register floatToInteger(double value) {
    constexpr double kModulus = 4294967296.0;
    return std::isfinite(value) ? static_cast<uint32_t>(static_cast<int64_t>(std::fmod(value, kModulus))) : 0;
}

// The program's addresses need not be aligned, hence memcpy.
template <typename Stored>
Register load(const uint8_t* from) {
    Stored value = 0;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <typename Stored>
void store(uint8_t* to, Register value) {
    std::memcpy(to, &value, sizeof(Stored));
}

void push(Task& task, Register value, uint32_t size) {
    if (task.pushed.size() + size > kMaxPushedBytes) fault("stack overflow: too much was pushed");
    for (uint32_t at = 0; at < size; ++at) task.pushed.push_back(value >> 8 * at);
}

Register pop(Task& task, uint32_t size) {
    if (task.pushed.size() < size) fault("stack underflow: more was popped than pushed");
    Register value = 0;
    for (; size != 0; --size) {
        value = value << 8 | task.pushed.back();
        task.pushed.pop_back();
    }
    return value;
}

// In bytes; 0 for an instruction that is no store.
uint32_t storedSize(Opcode opcode) {
    switch (opcode) {
        case Opcode::Store8: return 1;
        case Opcode::Store16: return 2;
        case Opcode::Store32: return 4;
        case Opcode::StoreFloat: return sizeof(double);
        default: return 0;
    }
}

// `handlers` has the address of each opcode's label. Only in a program that has `const` data to watch do the stores
// go through `watchedStore`.
std::vector<Threaded> threadCode(const Program& program, const void* const* handlers, const void* watchedStore) {
    std::vector<Threaded> code(program.code.size());
    for (size_t at = 0; at < code.size(); ++at) {
        const Instruction& instruction = program.code[at];
        const auto [a, b, c, d] = instruction.fields;
        const bool hasTarget = shapeOf(instruction.opcode)[3] == 't';
        code[at] = {handlers[static_cast<size_t>(instruction.opcode)], a, b, c, d, hasTarget ? &code[d] : nullptr};
        if (!program.constants.empty() && storedSize(instruction.opcode) != 0) code[at].handler = watchedStore;
    }
    return code;
}

// The handlers are written with macros, because they must all be labels in one function.
// clang-format off

// The registers that the running instruction, `ip`, names, and the byte that it loads or stores.
#define A registers[ip->a]
#define B registers[ip->b]
#define C registers[ip->c]
#define ADDRESS (memory + ((B + C + ip->d) & addressMask))

// Notes which instruction is running. Only one that may fault, or that needs its own number, spends time on this.
#define LOCATE() state.at = ip - code.data()

// Goes on with another instruction.
#define GO(next) { ip = (next); if constexpr (kCounts) count(ip); goto* ip->handler; }

// The handler of an instruction that goes on with the next one, and that of a conditional jump.
#define STEP(name, statement) name: statement; GO(ip + 1)
#define IF(name, condition) name: if (condition) GO(ip->target) GO(ip + 1)

// The handlers that exist for each width. The cast to `Unsigned` keeps a result zero-extended. A zero divisor gives the
// result that opcodes.inc defines, where the host would trap. A count of 32 already shifts every bit out, and is the
// most that is passed on, since a count of 64 or more is undefined in C++.
#define SIZED(bits, Unsigned)                                                                           \
    STEP(Add##bits, A = Unsigned(B + C))                                                                \
    STEP(Sub##bits, A = Unsigned(B - C))                                                                \
    STEP(Mul##bits, A = Unsigned(B * C))                                                                \
    STEP(UDiv##bits, A = Unsigned(uint32_t(C) == 0 ? UINT32_MAX : uint32_t(B) / uint32_t(C)))           \
    STEP(SDiv##bits, A = Unsigned(Unsigned(C) == 0 ? -1 : asSigned<Unsigned>(B) / asSigned<Unsigned>(C))) \
    STEP(SRem##bits, A = Unsigned(Unsigned(C) == 0 ? B : asSigned<Unsigned>(B) % asSigned<Unsigned>(C))) \
    STEP(Shl##bits, A = Unsigned(B << std::min<Register>(C, 32)))                                       \
    STEP(AShr##bits, A = Unsigned(asSigned<Unsigned>(B) >> std::min<Register>(C, 32)))                  \
    STEP(SLt##bits, A = asSigned<Unsigned>(B) < asSigned<Unsigned>(C))                                  \
    STEP(SLe##bits, A = asSigned<Unsigned>(B) <= asSigned<Unsigned>(C))                                 \
    STEP(Load##bits, A = load<Unsigned>(ADDRESS))                                                       \
    STEP(Store##bits, store<Unsigned>(ADDRESS, A))                                                      \
    IF(IfSLt##bits, asSigned<Unsigned>(A) < asSigned<Unsigned>(B))                                      \
    IF(IfSLe##bits, asSigned<Unsigned>(A) <= asSigned<Unsigned>(B))                                     \
    Loop##bits: A = Unsigned(A + B); if (A != C) GO(ip->target) GO(ip + 1)

template <bool kCounts>
[[noreturn]] void loop(State& state) {
    static const void* const kHandlers[] = {
#define OPCODE(name, text, shape) &&name,
#include "vm/format/opcodes.inc"
#undef OPCODE
    };
    const std::vector<Threaded> code = threadCode(state.program, kHandlers, &&WatchedStore);

    // Runs before each instruction, so a run that reaches the limit stops at the first one that it has not done.
    const uint64_t stepLimit = state.options.stepLimit == 0 ? UINT64_MAX : state.options.stepLimit;
    if (state.options.profile) state.outcome.counts.resize(code.size());
    const auto count = [&](const Threaded* next) {
        if (state.outcome.steps == stepLimit) {
            state.at = next - code.data();
            throw Stop{.ending = Ending::StepLimit, .message = fmt::format("still running after {} steps", stepLimit)};
        }
        ++state.outcome.steps;
        if (state.options.profile) ++state.outcome.counts[next - code.data()];
    };

    // Local copies can stay in the host's registers. Members of `state` would be read again after each store to memory.
    Register* const registers = state.registers.data();
    uint8_t* const memory = state.memory.get();
    const Register addressMask = state.program.memorySize - 1;
    Task& task = state.task;
    const Threaded* ip = nullptr;
    const Threaded* callee = nullptr;
    GO(&code[state.at])

    SIZED(8, uint8_t)
    SIZED(16, uint16_t)
    SIZED(32, uint32_t)

    STEP(Move, A = B)
    STEP(URem, A = uint32_t(C) == 0 ? B : uint32_t(B) % uint32_t(C))
    STEP(LShr, A = B >> std::min<Register>(C, 32))
    STEP(And, A = B & C)
    STEP(Or, A = B | C)
    STEP(Xor, A = B ^ C)
    STEP(Eq, A = B == C)
    STEP(Ne, A = B != C)
    STEP(ULt, A = B < C)
    STEP(ULe, A = B <= C)
    STEP(SExt8, A = asSigned<uint8_t>(B) & ip->d)
    STEP(SExt16, A = uint32_t(asSigned<uint16_t>(B)))
    STEP(Concat, A = B | C << ip->d)
    STEP(MulAdd, A = (B + C * (ip->d & 0xffff)) & ((Register{1} << (ip->d >> 16)) - 1))

    STEP(FAdd, A = fromFloat(asFloat(B) + asFloat(C)))
    STEP(FSub, A = fromFloat(asFloat(B) - asFloat(C)))
    STEP(FMul, A = fromFloat(asFloat(B) * asFloat(C)))
    STEP(FDiv, A = fromFloat(asFloat(B) / asFloat(C)))
    STEP(FEq, A = asFloat(B) == asFloat(C))
    STEP(FLt, A = asFloat(B) < asFloat(C))
    STEP(FLe, A = asFloat(B) <= asFloat(C))
    STEP(FNeg, A = fromFloat(-asFloat(B)))
    STEP(IntToFloat, A = fromFloat(static_cast<double>(asSigned<uint32_t>(B))))
    STEP(FloatToInt, A = floatToInteger(asFloat(B)))
    STEP(LoadFloat, A = load<uint64_t>(ADDRESS))
    STEP(StoreFloat, store<uint64_t>(ADDRESS, A))

    STEP(Push, LOCATE(); push(task, A, ip->d))
    STEP(Pop, LOCATE(); A = pop(task, ip->d))

    IF(IfEq, A == B)
    IF(IfNe, A != B)
    IF(IfULt, A < B)
    IF(IfULe, A <= B)
    IF(IfAny, (A & B) != 0)
    IF(IfNone, (A & B) == 0)

WatchedStore: {
    LOCATE();
    const Opcode opcode = state.program.code[state.at].opcode;
    state.refuseStoreToConstant(B + C + ip->d, storedSize(opcode));
    goto* kHandlers[static_cast<size_t>(opcode)];
}

    // Registers are saved only around recursive calls, so too many of them mean that calls are too deep.
Save:
    LOCATE();
    if (task.saved.size() == kMaxSavedRegisters) fault("stack overflow: calls are nested too deeply");
    task.saved.push_back(A);
    GO(ip + 1)
Restore:
    LOCATE();
    if (task.saved.empty()) fault("stack underflow");
    A = task.saved.back();
    task.saved.pop_back();
    GO(ip + 1)

Jump:
    GO(ip->target)
Table: {
    // A value below d wraps round to a large number, so one comparison sends both ends to the default row. The row is a
    // Jump, whose target is taken without running it. Validation does not insist on that, so anything else is run.
    const Threaded* row = ip + 1 + std::min<uint32_t>(A - ip->d, ip->c);
    GO(row->target == nullptr ? row : row->target)
}

Call:
    callee = ip->target;
enter:
    LOCATE();
    if (task.returns.size() == kMaxCallDepth) fault("stack overflow: calls are nested too deeply");
    task.returns.push_back(state.at + 1);
    GO(callee)
CallAddress:
    LOCATE();
    callee = &code[state.instructionAt(A)];
    goto enter;
JumpAddress:
    LOCATE();
    GO(&code[state.instructionAt(A)])
Return: {
    if (task.returns.empty()) throw Stop{.ending = Ending::Exited, .status = 0};
    const uint32_t afterCall = task.returns.back();
    task.returns.pop_back();
    GO(&code[afterCall])
}

Service:
    // The service says where to go on, because it may have switched to another task.
    LOCATE();
    GO(&code[serve(state, static_cast<Service>(ip->d))])
Trap:
    LOCATE();
    if (static_cast<Fault>(ip->d) == Fault::ConstStore) state.refuseStoreToConstant(A, 1);
    fault(trapMessage(static_cast<Fault>(ip->d), A, B));
}
// clang-format on

}  // namespace

void interpret(State& state) {
    const bool needsCounts = state.options.stepLimit != 0 || state.options.profile;
    if (needsCounts) loop</*kCounts=*/true>(state);
    loop</*kCounts=*/false>(state);
}

}  // namespace poly8::vm
