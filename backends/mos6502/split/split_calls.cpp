// Calls, parameters and results, byte by byte as their convention says.
#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

constexpr size_t kMaxResultsInRegisters = 3;

uint32_t statusBit(ir::Location flag) {
    return flag == ir::Location::Carry ? 0 : flag == ir::Location::Zero ? 1 : flag == ir::Location::Overflow ? 6 : 7;
}

bool needsStatus(const std::vector<Spot>& spots) {
    return std::ranges::any_of(spots,
                               [](const Spot& spot) { return spot.in == Spot::In::Flag && statusBit(spot.flag) != 0; });
}

// The bytes of one of the slots, out of those of all.
Bytes bytesOfSlot(const ir::Module& module, const std::vector<ir::Slot>& slots, int64_t number, const Bytes& all) {
    auto first = all.begin();
    for (const ir::Slot& before : std::span(slots).first(static_cast<size_t>(number)))
        first += module.sizeOf(before.type);
    return {first, first + module.sizeOf(slots[static_cast<size_t>(number)].type)};
}

uint8_t clobbersOf(const ir::Function& callee) {
    constexpr uint32_t kPairs = ir::bitOf(ir::Location::AX) | ir::bitOf(ir::Location::AY) | ir::bitOf(ir::Location::XY);
    if ((callee.clobbers & kPairs) != 0) return kAllRegisters;
    return static_cast<uint8_t>(callee.clobbers >> ir::index(ir::Location::A) & kAllRegisters);
}

}  // namespace

Bytes Splitter::operandBytes(const ir::Instruction& instruction, size_t first) {
    Bytes all;
    for (const ir::ValueId operand : std::span(instruction.operands).subspan(first))
        for (const Value byte : bytesOf(operand)) all.push_back(byte);
    return all;
}

// A callee that would only copy a byte to or from a variable of the program has it passed right there.
std::optional<Access> Splitter::variableAt(const Spot& spot) const {
    const auto [symbol, offset] = spot.address;
    if (spot.in != Spot::In::Memory || symbol == ir::SymbolId::None || context.frames.numberOf(spot.address)) return {};
    return Access{.address = spot.address,
                  .extent = {.object = symbol, .origin = symbol, .offset = offset, .regions = module[symbol].region}};
}

void Splitter::send(const std::vector<Spot>& spots, const Bytes& bytes, Op& op, Call& call) {
    if (needsStatus(spots)) {
        builder.append({.code = Code::PushStatus});
        builder.append({.code = Code::Pop, .result = call.statusIn = builder.variable()});
    }
    for (size_t i = 0; i < spots.size(); ++i) {
        const Spot& spot = spots[i];
        if (spot.in == Spot::In::Register) call.arguments[spot.which] = bytes[i];
        if (spot.in == Spot::In::Memory) {
            const std::optional<Access> variable = variableAt(spot);
            variable ? builder.store(*variable, bytes[i]) : call.stored.push_back({spot.address, bytes[i]});
        }
        if (spot.in != Spot::In::Flag) continue;
        const Value carry = builder.atLeast({bytes[i]}, {1});
        if (call.statusIn == kNone) {
            op.carryIn = carry;
            continue;
        }
        const Value bit = builder.shiftLeft({builder.boolOf(carry)}, statusBit(spot.flag))[0];
        const Value others = builder.bitwise(Code::And, call.statusIn, 255 ^ 1U << statusBit(spot.flag));
        call.statusIn = builder.bitwise(Code::Or, others, bit);
    }
}

// Appends the operation, and gives a byte for each spot.
Bytes Splitter::receive(const std::vector<Spot>& spots, Op op, Call call) {
    if (needsStatus(spots)) call.statusOut = builder.variable();
    Bytes bytes(spots.size(), 0);
    for (size_t i = 0; i < spots.size(); ++i) {
        const Spot& spot = spots[i];
        if (spot.in == Spot::In::Register) {
            if (call.results[spot.which] == kNone) call.results[spot.which] = builder.variable();
            bytes[i] = call.results[spot.which];
            call.clobbers |= bitOf(spot.which);
        } else if (spot.in == Spot::In::Memory && !variableAt(spot)) {
            const auto same = std::ranges::find(call.fetched, spot.address, &Passed::address);
            bytes[i] = same != call.fetched.end()
                           ? same->value
                           : call.fetched.emplace_back(Passed{spot.address, builder.variable()}).value;
        } else if (spot.in == Spot::In::Flag && call.statusOut == kNone && op.carryOut == kNone) {
            op.carryOut = routine.add({.kind = Kind::Carry});
        }
    }
    const Value status = call.statusOut;
    op.call = routine.addCall(std::move(call));
    builder.append(op);
    for (size_t i = 0; i < spots.size(); ++i) {
        if (spots[i].in != Spot::In::Flag) continue;
        const Value bit = status == kNone ? kNone : builder.bitwise(Code::And, status, 1U << statusBit(spots[i].flag));
        bytes[i] = builder.boolOf(status == kNone ? op.carryOut : builder.atLeast({bit}, {1}));
    }
    for (size_t i = 0; i < spots.size(); ++i)
        if (const std::optional<Access> variable = variableAt(spots[i])) bytes[i] = builder.load(*variable);
    return bytes;
}

void Splitter::aim(ir::ValueId target, Call& call) {
    const ir::Instruction& value = function[target];
    if (ir::has(value.op, ir::Floating)) {
        call.target = {value.symbol, static_cast<int32_t>(value.immediate)};
        return;
    }
    const Bytes pair = pointer(bytesOf(target));
    call.low = pair[0];
    call.high = pair[1];
}

void Splitter::takeParameters() {
    const Convention& own = context.conventions[ir::index(functionId)];
    builder.span = module[function.symbol].span;
    Bytes all;
    if (own.isFixed && !own.parameters.empty()) all = receive(own.parameters, {.code = Code::Enter}, {});
    if (!own.isFixed) {
        for (const ir::Slot& slot : function.signature.parameters)
            for (size_t i = 0; i < module.sizeOf(slot.type); ++i) {
                all.push_back(builder.variable());
                routine.mayArriveInRegister.push_back(slot.type != ir::Type::Float);
            }
        routine.parameters = all;
    }
    for (const ir::ValueId id : function[ir::BlockId::Entry].code)
        if (function[id].op == ir::Op::Param)
            define(id, bytesOfSlot(module, function.signature.parameters, function[id].immediate, all), kNone);
}

Convention Splitter::describeCall(ir::ValueId id, Call& call) {
    const ir::Instruction& instruction = function[id];
    call.source = id;
    call.setsDecimalMode = (instruction.flags & ir::DecimalBefore) != 0;
    call.clearsDecimalMode = (instruction.flags & ir::BinaryAfter) != 0;

    // Another task may run this sub before a yield returns.
    const bool yields = instruction.op == ir::Op::Call && module.callee(instruction).is(ir::SwitchesTasks);
    call.recursive = yields || context.graph.mayReenter(functionId, instruction);
    if (instruction.op == ir::Op::Asm) {
        call.isAssembly = true;
        call.assembly = {static_cast<ir::AssemblyId>(instruction.immediate)};
        return {};
    }
    if (instruction.op == ir::Op::CallIndirect) {
        for (const ir::FunctionId target : context.graph.targets(function, instruction))
            call.written.insertAll(context.conventions[ir::index(target)].written);
        aim(instruction.operands[0], call);
        return fixedConvention(module, module.signatureOf(instruction), context.frames, kMainPool);
    }
    const ir::Function& callee = module.callee(instruction);
    const Convention& convention = context.conventions[ir::index(module[instruction.symbol].function)];
    call.target = {instruction.symbol};
    call.written = convention.written;
    call.clobbers = callee.kind == ir::FunctionKind::Code ? convention.clobbers : clobbersOf(callee);
    call.isAssembly = call.pasted = callee.kind == ir::FunctionKind::InlineAssembly;
    if (call.pasted) call.assembly = callee.assembly;
    // Assembly may look at its return address.
    call.allowsTailCall = context.optimizes && !module.settings.asserts && !routine.pinned &&
                          !callee.is(ir::Pinned | ir::SwitchesTasks) && callee.kind != ir::FunctionKind::Assembly;
    return convention;
}

void Splitter::call(ir::ValueId id, std::span<const ir::ValueId> following) {
    const ir::Instruction& instruction = function[id];
    Op op{.code = Code::Call};
    Call call;
    const Convention convention = describeCall(id, call);
    send(convention.parameters, operandBytes(instruction, instruction.op == ir::Op::CallIndirect ? 1 : 0), op, call);
    const auto isOutcome = [&](ir::ValueId each) {
        return function[each].op == ir::Op::Result || function[each].op == ir::Op::Flag;
    };
    const std::span outcomes(following.begin(), std::ranges::find_if_not(following, isOutcome));
    std::vector<Spot> spots = convention.results;
    for (const ir::ValueId outcome : outcomes)
        if (function[outcome].op == ir::Op::Flag)
            spots.push_back({.in = Spot::In::Flag, .flag = static_cast<ir::Location>(function[outcome].immediate)});
    const auto firstNew = static_cast<Value>(routine.values.size());
    const Bytes all = receive(spots, op, std::move(call));
    size_t flag = convention.results.size();
    for (const ir::ValueId outcome : outcomes)
        define(outcome,
               function[outcome].op == ir::Op::Flag
                   ? Bytes{all[flag++]}
                   : bytesOfSlot(module, module.signatureOf(instruction).results, function[outcome].immediate, all),
               firstNew);
    if (!keepsValuesShort) return;
    remembered.clear();
    builder.forget();
}

// A few bytes go in registers. More stay wherever they are computed, and callers fetch them from there.
void Splitter::giveResults(const ir::Instruction& instruction) {
    Convention& own = context.conventions[ir::index(functionId)];
    const Bytes bytes = operandBytes(instruction, 0);
    if (!own.isFixed && own.results.empty())
        for (size_t i = 0; i < bytes.size(); ++i)
            own.results.push_back(bytes.size() <= kMaxResultsInRegisters ? inRegister(kRegisters[i]) : inMemory({}));
    Op op{.code = Code::Return};
    Call call;
    send(own.results, bytes, op, call);
    op.call = routine.addCall(std::move(call));
    builder.terminate(op);
}

}  // namespace poly8::mos6502
