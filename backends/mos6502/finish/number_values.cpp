// Value numbering on machine code. The selector, which chose the instructions and registers, knows one Value (a byte of
// the routine) for each register. It does not know which Values are equal, or were later given the same byte of memory
// as their home. Here each byte that the code handles gets a number, which is followed forwards through registers,
// flags and memory. An instruction that would leave everything as it is goes, and a load of what a register has becomes
// a transfer:
//
//     sta count / lda count  ->  sta count            lda #0 / ldy #0  ->  lda #0 / tay
//
// It is one pass, in the order of the lines. What is known is carried along forward branches and intersected where they
// meet. At the target of a backward branch, which the pass has not seen yet, all is forgotten.
//
// Only bytes of variables at constant addresses are remembered, and none that is *volatile*: shared with a device or an
// interrupt handler. So nothing changes them unseen. Assembly makes the pass forget everything, and a call all memory.
//
// `now` is what is known before the line at hand. Two places hold the same byte if they have the same number, so
// forgetting a place is giving it a fresh one. A *local* label or jump is one inside the routine. endsFlow() is true of
// a line after which control never goes on to the next, such as a jmp or an rts.
#include <algorithm>
#include <map>
#include <optional>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/mos6502/finish/peephole.hpp"
#include "backends/mos6502/forms/line_liveness.hpp"

namespace poly8::mos6502 {
namespace {

// The bytes of memory whose contents are remembered. The list is searched and copied often, so the oldest is forgotten.
constexpr size_t kRememberedBytes = 12;

// A branch that crosses a page takes a cycle more than a jmp. That is guessed to happen to one branch in so many.
constexpr float kBranchesPerPageCrossing = 8;

// A value number. 0 to 255 are those literals, as for a Value, and each other stands for some byte that is not known.
// Those begin above kNone, which is 256.
using Content = uint32_t;

struct KnownByte {
    Address address;
    Content content = 0;

    bool operator==(const KnownByte&) const = default;
};

// What is known at one point of the code.
struct Facts {
    std::array<Content, 3> registers{};
    Content inFlags = 0;  // what N and Z describe
    std::optional<bool> carry;
    std::optional<bool> zero;
    std::optional<bool> negative;
    std::vector<KnownByte> memory;  // the oldest first
};

// What a load or a transfer does.
struct Move {
    Register to;
    Content content;
};

// The flag that the branch tests. Null for one that is not tracked, and for a jmp.
std::optional<bool>* flagTestedBy(Facts& facts, Mnemonic branch) {
    if (branch == Mnemonic::Bcc || branch == Mnemonic::Bcs) return &facts.carry;
    if (branch == Mnemonic::Bne || branch == Mnemonic::Beq) return &facts.zero;
    if (branch == Mnemonic::Bpl || branch == Mnemonic::Bmi) return &facts.negative;
    return nullptr;
}

bool isTakenIfSet(Mnemonic branch) {
    return branch == Mnemonic::Bcs || branch == Mnemonic::Beq || branch == Mnemonic::Bmi;
}

// Adds what follows from the way that a branch went.
void assumeOutcome(Facts& facts, Mnemonic branch, bool isTaken) {
    if (std::optional<bool>* flag = flagTestedBy(facts, branch)) *flag = isTakenIfSet(branch) == isTaken;

    // With Z set, the byte that the flags describe is 0: after dex / bne, X is. So N is clear too. A `bit` sets N and Z
    // apart from each other, but the selector uses it only before a bpl or a bmi, so Z is never known after one. A call
    // or a plp may set them apart too. That would matter only if a register were known to hold 0 across it, and were
    // then tested for its sign; nothing here rules that out.
    //
    // Remembered memory with the same number is 0 as well, but is not updated. It keeps a number that stands for an
    // unknown byte, which is still true, and only misses a chance to use the 0.
    if (facts.zero != true) return;
    std::ranges::replace(facts.registers, facts.inFlags, 0U);
    facts.inFlags = 0;
}

// The register for which the family has this instruction, if it has.
std::optional<Register> registerOf(const MnemonicByRegister& family, Mnemonic mnemonic) {
    for (const Register which : kRegisters)
        if (family[which] == mnemonic) return which;
    return {};
}

class ValueNumberer {
public:
    ValueNumberer(const ir::Module& whole, const Routine& source, Lines& code, Jumps treatment)
        : module(whole),
          routine(source),
          lines(code),
          jumps(treatment),
          live(liveAfter(code)),
          unseenReferences(countReferences(code)) {}

    void run() {
        forgetAll();
        bool fallsIn = true;
        for (size_t at = 0; at < lines.size(); ++at) {
            Line& line = lines[at];
            if (line.role == Role::Label) {
                arriveAt(line.label, fallsIn);
                fallsIn = true;
            } else if (isAssembly(line)) {
                forgetAll();
                fallsIn = true;
            } else if (isBranch(line) || isLocalJump(line)) {
                passBranch(line);
            } else if (line.role == Role::Instruction) {
                improve(line, live[at]);
                if (line.role != Role::Removed) execute(line);
            }
            if (endsFlow(line)) fallsIn = false;
        }
        eraseRemoved(lines);
    }

private:
    // A number that equals no other.
    Content fresh() { return ++lastContent; }

    void forgetAll() { now = {{fresh(), fresh(), fresh()}, fresh()}; }

    // Keeps in `into` only what `other` knows too.
    void intersect(Facts& into, const Facts& other) {
        for (const Register which : kRegisters)
            if (into.registers[which] != other.registers[which]) into.registers[which] = fresh();
        if (into.inFlags != other.inFlags) into.inFlags = fresh();
        for (const auto flag : {&Facts::carry, &Facts::zero, &Facts::negative})
            if (into.*flag != other.*flag) (into.*flag).reset();
        std::erase_if(into.memory, [&](const KnownByte& byte) { return std::ranges::count(other.memory, byte) == 0; });
    }

    void arriveAt(uint32_t label, bool fallsIn) {
        // A label with no local number is one that the program has named, and anything may jump there. A reference that
        // is not passed yet is a backward branch, or a table.
        if (label == kNoLabel || unseenReferences[label] != 0) return forgetAll();

        // With no branch to the label, the facts are those of the line before, if control comes from there at all.
        const auto branched = factsAtLabels.find(label);
        if (branched == factsAtLabels.end()) {
            if (!fallsIn) forgetAll();
            return;
        }
        if (fallsIn) intersect(branched->second, now);
        now = std::move(branched->second);
        factsAtLabels.erase(branched);
    }

    // jmp a  ->  bne a, where the flag is known, or the 65C02's bra a. That is a byte shorter, but a busy jump stays,
    // since a branch may cross a page. kAlwaysTaken tells the assembler that a conditional branch which does not reach
    // can be just a jmp. A bra needs no such mark, since its mnemonic says as much.
    void makeBranchOf(Line& jump) {
        if (jump.frequency * routine.weights.cycle > kBranchesPerPageCrossing * routine.weights.byte) return;

        if (routine.is65C02) {
            jump.mnemonic = Mnemonic::Bra;
            jump.mode = Mode::Relative;
            return;
        }
        for (const Mnemonic branch :
             {Mnemonic::Bcc, Mnemonic::Bcs, Mnemonic::Bne, Mnemonic::Beq, Mnemonic::Bpl, Mnemonic::Bmi}) {
            // An unknown flag is an empty optional, which equals neither value.
            if (*flagTestedBy(now, branch) != isTakenIfSet(branch)) continue;
            jump.mnemonic = branch;
            jump.mode = Mode::Relative;
            jump.flags = assembler::kAlwaysTaken;
            return;
        }
    }

    // For a branch or a local jump: leaves the facts for its label, and goes on with those for not taking it. The label
    // is never kNoLabel: the compiler branches only to local labels, and reaches a named one by a jmp that is not
    // local.
    void passBranch(Line& line) {
        Facts taken = now;
        assumeOutcome(taken, line.mnemonic, /*isTaken=*/true);
        --unseenReferences[line.label];
        const auto [entry, isFirst] = factsAtLabels.try_emplace(line.label, taken);
        if (!isFirst) intersect(entry->second, taken);

        // This pass runs twice on a routine, and makes branches only the second time. In between, jumps are threaded
        // and simplified again, which would not recognize a jmp that has become a branch.
        if (jumps == Jumps::MakeBranches && isLocalJump(line)) return makeBranchOf(line);
        assumeOutcome(now, line.mnemonic, /*isTaken=*/false);
    }

    // Whether the operand is a byte whose content is remembered. Mode::Absolute includes zero page here, since the
    // assembler picks the short form. The byte of a Fixed symbol, which is declared at an address, is not remembered:
    // two such symbols may name one byte.
    bool isTracked(const Line& line) const {
        return line.mode == Mode::Absolute && !line.isVolatile && line.address.symbol != ir::SymbolId::None &&
               module[line.address.symbol].kind == ir::SymbolKind::Variable;
    }

    void remember(Address address, Content content) {
        std::erase_if(now.memory, [&](const KnownByte& byte) { return byte.address == address; });
        if (now.memory.size() == kRememberedBytes) now.memory.erase(now.memory.begin());
        now.memory.push_back({address, content});
    }

    // An immediate is a literal unless it is half of an address, as in `lda #<table`. A literal is always from 0 to 255
    // (verify_lines.cpp checks that), so it cannot equal a fresh number.
    //
    // A byte of memory that is met for the first time is given a number, so that its next read gets the same. One that
    // is not tracked gets a new number each time. It then equals nothing, so a volatile load is never removed.
    Content contentOfOperand(const Line& line) {
        const bool isNumber =
            line.mode == Mode::Immediate && line.address.symbol == ir::SymbolId::None && line.label == kNoLabel;
        if (isNumber) return static_cast<Content>(line.address.offset);
        if (!isTracked(line)) return fresh();

        const auto found = std::ranges::find(now.memory, line.address, &KnownByte::address);
        if (found != now.memory.end()) return found->content;
        const Content content = fresh();
        remember(line.address, content);
        return content;
    }

    std::optional<Move> moveOf(const Line& line) {
        if (const auto which = registerOf(kLoads, line.mnemonic)) return Move{*which, contentOfOperand(line)};
        for (const Register index : {X, Y}) {
            if (line.is(kTransfersFromA[index])) return Move{index, now.registers[A]};
            if (line.is(kTransfersToA[index])) return Move{A, now.registers[index]};
        }
        return {};
    }

    // A move also sets N and Z, so it can go only if they are right already, or dead. Each replacement is one byte
    // long, and sets them the same way:
    //
    //     lda count  ->  txa, if X has it        ldx #5  ->  tax, if A has it, or inx, if X has 4
    void improveMove(Line& line, Move move, isa::Resources liveAfterwards) {
        const auto replaceBy = [&](Mnemonic mnemonic) {
            line = {.mnemonic = mnemonic, .span = line.span, .frequency = line.frequency};
        };
        const Content old = now.registers[move.to];
        const bool flagsAreFine = now.inFlags == move.content || (liveAfterwards & (isa::kNegative | isa::kZero)) == 0;

        if (old == move.content && flagsAreFine) {
            line.role = Role::Removed;
        } else if (move.to == A) {
            if (now.registers[X] == move.content)
                replaceBy(Mnemonic::Txa);
            else if (now.registers[Y] == move.content)
                replaceBy(Mnemonic::Tya);
        } else if (now.registers[A] == move.content) {
            replaceBy(kTransfersFromA[move.to]);
        } else if (isLiteral(move.content) && old == (move.content + 255) % 256) {
            replaceBy(kIncrements[move.to]);
        } else if (isLiteral(move.content) && old == (move.content + 1) % 256) {
            replaceBy(kDecrements[move.to]);
        }
    }

    // For an instruction other than a move.
    bool changesNothing(const Line& line, isa::Resources liveAfterwards) {
        // A store of what the memory holds already.
        if (const auto stored = registerOf(kStores, line.mnemonic))
            return isTracked(line) && contentOfOperand(line) == now.registers[*stored];

        // A cmp #0 of what the flags describe already. It would also set the carry, so that must be dead.
        if (const auto compared = registerOf(kCompares, line.mnemonic))
            return contentOfOperand(line) == 0 && now.inFlags == now.registers[*compared] &&
                   (liveAfterwards & isa::kCarry) == 0;

        return (line.is(Mnemonic::Clc) && now.carry == false) || (line.is(Mnemonic::Sec) && now.carry == true);
    }

    void improve(Line& line, isa::Resources liveAfterwards) {
        // adc count  ->  adc #5, where that is what count holds. An instruction that writes its operand has no such
        // form. The NMOS 6502 is asked on both CPUs, because the 65C02's `bit #` sets other flags than `bit` of memory
        // does.
        const bool couldBeImmediate = isTracked(line) &&
                                      (isa::effects(line.mnemonic, line.mode).writes & isa::kMemory) == 0 &&
                                      isa::encode(Cpu::Mos6502, line.mnemonic, Mode::Immediate);
        if (couldBeImmediate) {
            if (const Content content = contentOfOperand(line); isLiteral(content)) {
                line.address = {.offset = static_cast<int32_t>(content)};
                line.mode = Mode::Immediate;
            }
        }

        if (const auto move = moveOf(line))
            improveMove(line, *move, liveAfterwards);
        else if (changesNothing(line, liveAfterwards))
            line.role = Role::Removed;
    }

    void setFlagsBy(Content content) {
        now.inFlags = content;
        now.zero = isLiteral(content) ? std::optional(content == 0) : std::nullopt;
        now.negative = isLiteral(content) ? std::optional(content >= 128) : std::nullopt;
    }

    // The byte that an instruction other than a move gives. Only stores, and steps of a known X or Y, are worked out.
    Content resultOf(const Line& line) {
        if (const auto stored = registerOf(kStores, line.mnemonic)) return now.registers[*stored];
        for (const Register index : {X, Y}) {
            if (!isLiteral(now.registers[index])) continue;
            if (line.is(kIncrements[index])) return (now.registers[index] + 1) % 256;
            if (line.is(kDecrements[index])) return (now.registers[index] + 255) % 256;
        }
        return fresh();
    }

    // Brings the facts past the instruction.
    void execute(const Line& line) {
        if (const auto move = moveOf(line)) {
            now.registers[move->to] = move->content;
            return setFlagsBy(move->content);
        }

        // An instruction has one result, which goes to all that it writes: after `adc`, the flags describe A. After a
        // cmp they get a number that nothing else has. The registers that a call writes are unrelated to each other.
        const isa::Resources writes = effectsOf(line).writes;
        const Content result = resultOf(line);
        const bool isCall = line.is(Mnemonic::Jsr);
        for (const Register which : kRegisters)
            if ((writes & bitOf(which)) != 0) now.registers[which] = isCall ? fresh() : result;

        if ((writes & isa::kCarry) != 0) now.carry.reset();
        if (line.is(Mnemonic::Clc) || line.is(Mnemonic::Sec)) now.carry = line.is(Mnemonic::Sec);
        if ((writes & isa::kZero) != 0) setFlagsBy(result);

        // lsr shifts a 0 into bit 7, so a jmp after it can be a bpl.
        if (line.is(Mnemonic::Lsr)) now.negative = false;

        // A tracked store changes only the byte at its own Address. Values that share a home have the same Address, and
        // two different ones that are in use together never name the same byte.
        //
        // Any other write is taken to hit every byte: a call, or a store with an index, through a pointer or to a fixed
        // address. A volatile store to a variable hits only its own byte, but is not told apart from these, which at
        // worst leaves a load in place.
        if ((writes & isa::kMemory) == 0) return;
        if (isCall || !isTracked(line)) return now.memory.clear();
        remember(line.address, result);
    }

    const ir::Module& module;
    const Routine& routine;
    Lines& lines;
    Jumps jumps;
    std::vector<isa::Resources> live;         // by line: after it
    std::vector<uint32_t> unseenReferences;   // by label
    std::map<uint32_t, Facts> factsAtLabels;  // what the branches that were passed have in common
    Facts now;
    Content lastContent = kNone;
};

}  // namespace

void numberValues(const ir::Module& module, const Routine& routine, Lines& lines, Jumps jumps) {
    ValueNumberer(module, routine, lines, jumps).run();
}

}  // namespace poly8::mos6502
