// The interpreter loop. Instructions are first turned into direct-threaded code.
// It is compiled twice: the copy that counts steps serves limits and profiles.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "vm/state.hpp"

namespace poly8::vm {
namespace {

static_assert(std::endian::native == std::endian::little, "memory is accessed in the host's byte order");

struct Threaded {
    const void* handler = nullptr;
    uint32_t a = 0;
    uint32_t b = 0;
    uint32_t c = 0;
    uint32_t d = 0;
    const Threaded* target = nullptr;
};

double asFloat(Register bits) { return std::bit_cast<double>(bits); }
Register fromFloat(double value) { return std::bit_cast<Register>(value); }

template <typename Unsigned>
int64_t asSigned(Register value) {
    return static_cast<std::make_signed_t<Unsigned>>(value);
}

Register floatToInteger(double value) {
    constexpr double kModulus = 4294967296.0;
    return std::isfinite(value) ? static_cast<uint32_t>(static_cast<int64_t>(std::fmod(value, kModulus))) : 0;
}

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

// clang-format off
#define A registers[ip->a]
#define B registers[ip->b]
#define C registers[ip->c]
#define ADDRESS (memory + ((B + C + ip->d) & addressMask))
#define LOCATE() state.at = ip - code.data()
#define GO(next) { ip = (next); if constexpr (kCounts) count(ip); goto* ip->handler; }
#define STEP(name, statement) name: statement; GO(ip + 1)
#define IF(name, condition) name: if (condition) GO(ip->target) GO(ip + 1)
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
    IF(Loop##bits, (A = Unsigned(A + B), A != C))

template <bool kCounts>
[[noreturn]] void loop(State& state) {
    static const void* const kHandlers[] = {
#define OPCODE(name, text, shape) &&name,
#include "vm/format/opcodes.inc"
#undef OPCODE
    };
    std::vector<Threaded> code(state.program.code.size());
    for (size_t at = 0; at < code.size(); ++at) {
        const auto& [opcode, fields, location] = state.program.code[at];
        code[at] = {kHandlers[static_cast<size_t>(opcode)], fields[0], fields[1], fields[2], fields[3],
                    shapeOf(opcode)[3] == 't' ? &code[fields[3]] : nullptr};
    }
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
Return:
    if (task.returns.empty()) throw Stop{.ending = Ending::Exited, .status = 0};
    callee = &code[task.returns.back()];
    task.returns.pop_back();
    GO(callee)
Service:
    LOCATE();
    GO(&code[serve(state, static_cast<Service>(ip->d))])
Trap:
    LOCATE();
    fault(trapMessage(static_cast<Fault>(ip->d), A, B));
}
// clang-format on

}  // namespace

void interpret(State& state) {
    if (state.options.stepLimit != 0 || state.options.profile) loop<true>(state);
    loop<false>(state);
}

}  // namespace poly8::vm
