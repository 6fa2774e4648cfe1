// Calls, parameters and results, byte by byte as their convention says. One operation stands for the whole call, and
// its Call says which Value goes where. Getting them there is left to coalescing and to the selector.
//
// Only assembly passes flags. The carry alone travels as a Carry. Any other flag would not survive the loads of the
// other arguments, so then the whole status byte is built as a value, pushed, and pulled by a plp right before the jsr.
//
// Terms. A *convention* says where each byte travels. It is *fixed* if it was decided before the routine was compiled.
// A frame *cell* is a static byte for temporaries, which routines share: see frames.hpp. A *pinned* routine is one that
// has assembly, or labels that other code may jump to. An *asmsub* is a function whose body is assembly, and an
// *extsub* one at a given address, as in a ROM. A *helper* is a multiplication or division routine. A Variable is a
// virtual register of one byte, and the Values 0 to 255 are those literals.
//
// A Call's `writtenCells` and `clobbers` are the cells and the registers that it may change, so the caller keeps
// nothing there. A *pool* is a set of cells; code that can interrupt other code has its own. builder.atLeast(a, b)
// gives a carry that is set if a >= b, and boolOf() makes a byte of 0 or 1 from a carry. define() records an IR value's
// bytes, and may narrow the bounds of the Values from its last argument on.
#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

using In = ByteLocation::In;

// A helper's own instructions are assembly, which the zero page allocator does not count. So each call of one adds a
// guess at what each of its cells would save in zero page.
constexpr float kHelperBytesPerCell = 2;
constexpr float kHelperCyclesPerCell = 12;  // in each call: about one use for each round of its loop

// The flag's bit in the status byte, NV-BDIZC.
uint32_t statusBit(ir::Location flag) {
    switch (flag) {
        case ir::Location::Carry: return 0;
        case ir::Location::Zero: return 1;
        case ir::Location::Overflow: return 6;
        default: return 7;
    }
}

bool needsStatusByte(const std::vector<ByteLocation>& locations) {
    return std::ranges::any_of(locations, [](const ByteLocation& location) {
        return location.in == In::Flag && location.flag != ir::Location::Carry;
    });
}

// The bytes of one of the slots, out of those of all.
Bytes bytesOfSlot(const ir::Module& module, const std::vector<ir::Slot>& slots, int64_t number, const Bytes& all) {
    size_t first = 0;
    for (const ir::Slot& before : std::span(slots).first(static_cast<size_t>(number)))
        first += module.sizeOf(before.type);
    return slice(all, first, module.sizeOf(slots[static_cast<size_t>(number)].type));
}

// Of an asmsub or an extsub. This is every register, unless lowering could read from a library routine's instructions
// that it changes fewer. A pair such as AY counts as all three registers, so the caller may save an X that would have
// survived.
uint8_t declaredClobbers(const ir::Function& callee) {
    constexpr uint32_t kPairs = ir::bitOf(ir::Location::AX) | ir::bitOf(ir::Location::AY) | ir::bitOf(ir::Location::XY);
    if ((callee.clobbers & kPairs) != 0) return kAllRegisters;

    uint8_t clobbers = 0;
    if ((callee.clobbers & ir::bitOf(ir::Location::A)) != 0) clobbers |= bitOf(A);
    if ((callee.clobbers & ir::bitOf(ir::Location::X)) != 0) clobbers |= bitOf(X);
    if ((callee.clobbers & ir::bitOf(ir::Location::Y)) != 0) clobbers |= bitOf(Y);
    return clobbers;
}

}  // namespace

// A callee that would only copy a byte to or from a variable of the program has that variable as the byte's location.
// The caller then makes an ordinary store or load, so that it keeps its order among other accesses to the variable.
// Null for a cell, and for a result that has no address yet.
std::optional<Access> Splitter::programVariableAt(const ByteLocation& location) const {
    const auto [symbol, offset] = location.address;
    if (location.in != In::Memory || symbol == ir::SymbolId::None || context.frames.numberOf(location.address))
        return {};
    return Access{.address = location.address,
                  .alias = {.object = symbol, .origin = symbol, .offset = offset, .regions = module[symbol].region}};
}

// The flag is set if the byte is not 0, which is what cmp #1 leaves in the carry. If the call passes a status byte, the
// carry too must go into that, since the plp overwrites every flag.
void Splitter::passFlag(ir::Location flag, Value byte, Op& op, Call& call) {
    const Value carry = builder.atLeast({byte}, {1});
    if (call.statusIn == kNone) {
        op.carryIn = carry;
        return;
    }

    // status = status & ~bit | flag << position
    const Value bit = builder.shiftLeft({builder.boolOf(carry)}, statusBit(flag))[0];
    const Value others = builder.bitwise(Code::And, call.statusIn, 255 ^ 1U << statusBit(flag));
    call.statusIn = builder.bitwise(Code::Or, others, bit);
}

// Fills in what the operation, which is not yet appended, passes.
void Splitter::passBytes(const std::vector<ByteLocation>& locations, const Bytes& bytes, Op& op, Call& call) {
    // php / pla: the flags that are not passed, such as the interrupt flag, must stay as they are.
    if (needsStatusByte(locations)) {
        call.statusIn = builder.variable();
        builder.append({.code = Code::PushStatus});
        builder.append({.code = Code::Pop, .result = call.statusIn});
    }

    for (size_t i = 0; i < locations.size(); ++i) {
        const ByteLocation& location = locations[i];
        switch (location.in) {
            case In::Nothing: break;
            case In::Register: call.arguments[location.which] = bytes[i]; break;
            case In::Flag: passFlag(location.flag, bytes[i], op, call); break;
            case In::Memory:
                if (const std::optional<Access> variable = programVariableAt(location))
                    builder.store(*variable, bytes[i]);
                else
                    call.memoryArguments.push_back({location.address, bytes[i]});
                break;
        }
    }
}

// Appends the Call or the Enter, and gives the byte that arrives at each location: 0 where that is nowhere.
Bytes Splitter::appendAndReceive(const std::vector<ByteLocation>& locations, Op op, Call call) {
    if (needsStatusByte(locations)) call.statusOut = builder.variable();

    // First what the operation itself defines. Two results may have the same location, as when a sub returns one value
    // twice, and are then one Value. A flag that comes with no status byte is the carry.
    Bytes bytes(locations.size(), 0);
    for (size_t i = 0; i < locations.size(); ++i) {
        const ByteLocation& location = locations[i];
        if (location.in == In::Register) {
            if (call.results[location.which] == kNone) call.results[location.which] = builder.variable();
            bytes[i] = call.results[location.which];

            // A register that brings a result loses what it held, whatever the callee declares.
            call.clobbers |= bitOf(location.which);
        } else if (location.in == In::Memory && !programVariableAt(location)) {
            const auto same = std::ranges::find(call.memoryResults, location.address, &PassedInMemory::address);
            const bool isNew = same == call.memoryResults.end();
            bytes[i] = isNew ? builder.variable() : same->value;
            if (isNew) call.memoryResults.push_back({location.address, bytes[i]});
        } else if (location.in == In::Flag && call.statusOut == kNone && op.carryOut == kNone) {
            op.carryOut = routine.addCarry();
        }
    }
    const Value status = call.statusOut;
    op.call = routine.addCall(std::move(call));
    builder.append(op);

    // Then the flags become bools. The carry must be taken by the very next operation, which the scheduler relies on. A
    // flag from the status byte is and #bit / cmp #1.
    for (size_t i = 0; i < locations.size(); ++i) {
        if (locations[i].in != In::Flag) continue;
        Value carry = op.carryOut;
        if (status != kNone)
            carry = builder.atLeast({builder.bitwise(Code::And, status, 1U << statusBit(locations[i].flag))}, {1});
        bytes[i] = builder.boolOf(carry);
    }

    for (size_t i = 0; i < locations.size(); ++i)
        if (const std::optional<Access> variable = programVariableAt(locations[i])) bytes[i] = builder.load(*variable);
    return bytes;
}

// A constant or a symbol's address, which the IR calls Floating, is the operand of the jsr or jmp. Any other goes into
// a pointer, for jmp (pointer).
void Splitter::setTarget(ir::ValueId target, Call& call) {
    const ir::Instruction& value = function[target];
    if (ir::has(value.op, ir::Floating)) {
        call.target = {value.symbol, static_cast<int32_t>(value.immediate)};
        return;
    }

    const Bytes pair = pointerOf(bytesOf(target));
    call.low = pair[0];
    call.high = pair[1];
}

// With a fixed convention an Enter opens the routine, and defines the parameters where they arrive, as a call defines
// its results. Otherwise they are just Variables that are live into the entry, and wherever later passes put them
// becomes the convention.
void Splitter::takeParameters() {
    const Convention& own = context.conventions[ir::index(functionId)];
    builder.span = module[function.symbol].span;

    Bytes all;
    if (!own.isFixed) {
        for (const ir::Slot& slot : function.signature.parameters) {
            for (size_t i = 0; i < module.sizeOf(slot.type); ++i) {
                all.push_back(builder.variable());
                // A float is only ever copied on, in memory, to the library's arithmetic.
                routine.mayArriveInRegister.push_back(slot.type != ir::Type::Float);
            }
        }
        routine.parameters = all;
    } else if (!own.parameters.empty()) {
        all = appendAndReceive(own.parameters, {.code = Code::Enter}, {});
    }

    for (const ir::ValueId id : function[ir::BlockId::Entry].code) {
        if (function[id].op != ir::Op::Param) continue;
        define(id, bytesOfSlot(module, function.signature.parameters, function[id].immediate, all), kFirstNonLiteral);
    }
}

// Fills in where the IR's call goes and what it may change, and gives the convention to follow.
Convention Splitter::describeCallee(ir::ValueId id, Call& call) {
    const ir::Instruction& instruction = function[id];
    call.source = id;
    call.setsDecimalMode = (instruction.flags & ir::DecimalBefore) != 0;
    call.clearsDecimalMode = (instruction.flags & ir::BinaryAfter) != 0;

    // What lives across a call that may enter this routine again is saved on the stack, by leave_ssa.cpp. Besides
    // recursion, another coroutine may run this routine before a yield returns.
    const bool yields = instruction.op == ir::Op::Call && module.callee(instruction).is(ir::SwitchesTasks);
    call.mayReenter = yields || context.graph.mayReenter(functionId, instruction);

    // Inline assembly is a call that takes and gives nothing, and clobbers every register.
    if (instruction.op == ir::Op::Asm) {
        call.isAssembly = true;
        call.assembly = {static_cast<ir::AssemblyId>(instruction.immediate)};
        return {};
    }

    // The target may be any function whose address is taken, and changes every register. fixedConvention() takes cells
    // from the given pool only for slots that have no location, and an indirect call's signature has none of those. So
    // any pool will do.
    if (instruction.op == ir::Op::CallIndirect) {
        for (const ir::FunctionId target : context.graph.targets(function, instruction))
            call.writtenCells.insertAll(context.conventions[ir::index(target)].writtenCells);
        setTarget(instruction.operands[0], call);
        return fixedConvention(module, module.signatureOf(instruction), context.frames, kMainPool);
    }

    const ir::Function& callee = module.callee(instruction);
    const Convention& convention = context.conventions[ir::index(module[instruction.symbol].function)];
    call.target = {instruction.symbol};
    call.writtenCells = convention.writtenCells;

    // A compiled callee's clobbers were read off its finished code. Until then they are all registers.
    call.clobbers = callee.kind == ir::FunctionKind::Code ? convention.clobbers : declaredClobbers(callee);

    // An inline asmsub's body stands in place of the jsr.
    if (callee.kind == ir::FunctionKind::InlineAssembly) {
        call.isAssembly = true;
        call.isPasted = true;
        call.assembly = callee.assembly;
    }

    // After a tail call the callee finds another return address on the stack. Assembly and task switches may look at
    // that address, and with `asserts` the report of a failed check shows the callers by it. A pinned caller keeps its
    // jsr and rts too, since assembly can reach into its code, and the compiler cannot see what that relies on.
    const bool mayReadReturnAddress =
        callee.is(ir::Pinned | ir::SwitchesTasks) || callee.kind == ir::FunctionKind::Assembly;
    call.allowsTailCall = context.optimizes && !module.settings.asserts && !routine.isPinned && !mayReadReturnAddress;
    return convention;
}

void Splitter::splitCall(ir::ValueId id, std::span<const ir::ValueId> following) {
    const ir::Instruction& instruction = function[id];
    Op op{.code = Code::Call};
    Call call;
    const Convention convention = describeCallee(id, call);
    const size_t firstArgument = instruction.op == ir::Op::CallIndirect ? 1 : 0;  // after the address
    passBytes(convention.parameters, operandBytes(instruction, firstArgument), op, call);

    // The IR's Result and Flag instructions follow their call at once. Each Flag counts as one more result.
    const auto belongsToCall = [&](ir::ValueId each) {
        return function[each].op == ir::Op::Result || function[each].op == ir::Op::Flag;
    };
    const std::span outputs(following.begin(), std::ranges::find_if_not(following, belongsToCall));
    std::vector<ByteLocation> locations = convention.results;
    for (const ir::ValueId output : outputs)
        if (function[output].op == ir::Op::Flag)
            locations.push_back(inFlag(static_cast<ir::Location>(function[output].immediate)));

    const Value firstNew = nextValue();
    const Bytes all = appendAndReceive(locations, op, std::move(call));
    size_t nextFlag = convention.results.size();
    for (const ir::ValueId output : outputs) {
        if (function[output].op == ir::Op::Flag) {
            define(output, {all[nextFlag++]}, firstNew);
            continue;
        }
        const std::vector<ir::Slot>& slots = module.signatureOf(instruction).results;
        define(output, bytesOfSlot(module, slots, function[output].immediate, all), firstNew);
    }

    // Nothing from before the call is reused after it: in a recursive routine that would cost a push and a pull, and in
    // a pinned one the call may be assembly with a label.
    if (keepsLiveRangesShort) {
        available.clear();
        builder.forgetExpressions();
    }
}

// Calls a multiplication or a division, and gives the bytes of all its results. Each pool has its own copy of a helper,
// so that an interrupt does not overwrite the cells of the one that it interrupts. A helper never reads its return
// address and has no check that can fail, so a tail call needs fewer tests than in describeCallee().
Bytes Splitter::callHelper(Helper helper, const Bytes& a, const Bytes& b) {
    const HelperRoutine& called = context.helpers.routine(helper, context.pools[ir::index(functionId)]);
    for (const Address cell : called.cells)
        context.addZeroPageGain(cell.symbol, kHelperBytesPerCell, estimatedRuns() * kHelperCyclesPerCell);

    Op op{.code = Code::Call};
    Call call{.target = {called.symbol},
              .writtenCells = called.convention.writtenCells,
              .clobbers = called.convention.clobbers,
              .allowsTailCall = !routine.isPinned};
    passBytes(called.convention.parameters, joined(a, b), op, call);
    return appendAndReceive(called.convention.results, op, std::move(call));
}

// The first `return` of a routine with no fixed convention chooses one. If all bytes fit, they go in A, X and Y.
// Otherwise they all stay in memory, wherever they are computed, and callers fetch them from there. The empty address
// stands for that place until compile_function.cpp fills it in.
void Splitter::splitReturn(const ir::Instruction& instruction) {
    Convention& own = context.conventions[ir::index(functionId)];
    const Bytes bytes = operandBytes(instruction, 0);
    if (!own.isFixed && own.results.empty())
        for (size_t i = 0; i < bytes.size(); ++i)
            own.results.push_back(bytes.size() <= kRegisters.size() ? inRegister(kRegisters[i]) : inMemory({}));

    Op op{.code = Code::Return};
    Call call;
    passBytes(own.results, bytes, op, call);
    op.call = routine.addCall(std::move(call));
    builder.terminate(op);
}

}  // namespace poly8::mos6502
