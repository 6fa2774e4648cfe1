// The selector knows one value for each register, and not which cells values share. Here equal contents are traced
// forward through registers, flags and memory, and the instructions that change nothing, or nothing needed, go.
#include "backends/mos6502/finish/peephole.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/mos6502/finish/line_liveness.hpp"
#include "backends/mos6502/select/cursor.hpp"

namespace poly8::mos6502 {
namespace {

constexpr size_t kRememberedBytes = 12;
constexpr int kMaxHops = 8;

using Content = uint32_t;  // a literal, or any other number for a byte that is not known

void sweepLines(Lines& lines) {
    std::erase_if(lines, [](const Line& line) { return line.role == Role::Removed; });
}

size_t firstInstruction(const Lines& lines, size_t at) {
    while (at < lines.size() && lines[at].role == Role::Label) ++at;
    return at;
}

void shortenJumps(Lines& lines) {
    const std::vector<uint32_t> labels = findLabels(lines);
    const auto targetOf = [&](const Line& line) { return firstInstruction(lines, labels[line.label]); };
    for (size_t at = 0; at < lines.size(); ++at) {
        Line& line = lines[at];
        const size_t next = firstInstruction(lines, at + 1);
        if (line.is(Mnemonic::Jsr) && line.allowsTailCall && next < lines.size() && lines[next].is(Mnemonic::Rts) &&
            (lines[next].passes & isa::kFlags) == 0) {
            line.mnemonic = Mnemonic::Jmp;
            line.passes |= lines[next].passes & ~line.clobbers;
        }
        if (!isBranch(line) && !isLocalJump(line)) continue;
        for (int hop = 0; hop < kMaxHops && targetOf(line) < lines.size() && isLocalJump(lines[targetOf(line)]); ++hop)
            line.label = lines[targetOf(line)].label;
        const size_t target = targetOf(line);
        if (target == next) {
            line.role = Role::Removed;
        } else if (isLocalJump(line) && target < lines.size() && lines[target].is(Mnemonic::Rts)) {
            line = lines[target];
        } else if (isBranch(line) && at + 1 < lines.size() && isLocalJump(lines[at + 1]) &&
                   target == firstInstruction(lines, at + 2)) {
            line.mnemonic = isa::oppositeBranch(line.mnemonic);
            line.label = lines[at + 1].label;
            lines[at + 1].role = Role::Removed;
        }
    }
    const std::vector<uint32_t> references = countReferences(lines);
    bool reached = true;
    for (Line& line : lines) {
        if (line.role == Role::Label && line.label != kNoLabel && references[line.label] == 0)
            line.role = Role::Removed;
        if (line.role != Role::Instruction && line.role != Role::Removed) reached = true;
        if (line.role == Role::Instruction && !reached) line.role = Role::Removed;
        if (endsFlow(line)) reached = false;
    }
    sweepLines(lines);
}

void removeDeadInstructions(Lines& lines) {
    constexpr isa::Resources kLasting = isa::kMemory | isa::kStack;
    const std::vector<isa::Resources> after = liveAfter(lines);
    isa::Resources live = 0;
    for (size_t at = lines.size(); at-- > 0;) {
        Line& line = lines[at];
        if (line.role != Role::Instruction || isBranch(line) || endsFlow(line)) live = after[at];
        const isa::Effects effects = effectsOf(line);
        if (line.role == Role::Instruction && effects.writes != 0 && (effects.writes & (live | kLasting)) == 0 &&
            !line.isVolatile)
            line.role = Role::Removed;
        else
            live = (live & ~effects.writes) | effects.reads;
    }
    sweepLines(lines);
}

struct Knowledge {
    std::array<Content, 3> registers{};
    Content flagged = 0;  // what N and Z describe
    std::optional<bool> carry;
    std::optional<bool> zero;
    std::optional<bool> negative;
    std::vector<std::pair<Address, Content>> memory;
};

class Tracer {
public:
    Tracer(const ir::Module& whole, const Routine& source, Lines& traced, bool last)
        : module(whole),
          routine(source),
          lines(traced),
          isLast(last),
          live(liveAfter(traced)),
          pending(countReferences(traced)) {}

    void run() {
        forgetAll();
        bool reached = true;
        for (size_t at = 0; at < lines.size(); ++at) {
            Line& line = lines[at];
            if (line.role == Role::Label) arrive(line.label, std::exchange(reached, true));
            if (line.role == Role::Assembly || line.role == Role::PastedAssembly) {
                forgetAll();
                reached = true;
            }
            if (line.role != Role::Instruction) continue;
            if (isBranch(line) || isLocalJump(line)) {
                leave(line);
            } else {
                improve(line, live[at]);
                if (line.role == Role::Instruction) execute(line);
            }
            reached = reached && !endsFlow(line);
        }
        sweepLines(lines);
    }

private:
    Content unknown() { return ++lastContent; }

    void forgetAll() { now = {{unknown(), unknown(), unknown()}, unknown()}; }

    void setFlags(Content content) {
        now.flagged = content;
        now.zero = isLiteral(content) ? std::optional(content == 0) : std::nullopt;
        now.negative = isLiteral(content) ? std::optional(content >= 128) : std::nullopt;
    }

    void meet(Knowledge& into, const Knowledge& other) {
        for (const Register which : kRegisters)
            if (into.registers[which] != other.registers[which]) into.registers[which] = unknown();
        if (into.flagged != other.flagged) into.flagged = unknown();
        for (const auto flag : {&Knowledge::carry, &Knowledge::zero, &Knowledge::negative})
            if (into.*flag != other.*flag) (into.*flag).reset();
        std::erase_if(into.memory, [&](const auto& entry) { return std::ranges::count(other.memory, entry) == 0; });
    }

    // Nothing is known at a label that something further on goes to.
    void arrive(uint32_t label, bool fallsIn) {
        const auto found = waiting.find(label);
        if (label == kNoLabel || pending[label] != 0 || (found == waiting.end() && !fallsIn)) return forgetAll();
        if (found == waiting.end()) return;
        if (fallsIn) meet(found->second, now);
        now = std::move(found->second);
        waiting.erase(found);
    }

    static std::optional<bool>* flagOf(Knowledge& knowledge, Mnemonic branch) {
        if (branch == Mnemonic::Bcc || branch == Mnemonic::Bcs) return &knowledge.carry;
        if (branch == Mnemonic::Bne || branch == Mnemonic::Beq) return &knowledge.zero;
        return branch == Mnemonic::Bpl || branch == Mnemonic::Bmi ? &knowledge.negative : nullptr;
    }

    static bool wantsSet(Mnemonic branch) {
        return branch == Mnemonic::Bcs || branch == Mnemonic::Beq || branch == Mnemonic::Bmi;
    }

    static void assume(Knowledge& knowledge, Mnemonic branch, bool taken) {
        if (std::optional<bool>* flag = flagOf(knowledge, branch)) *flag = wantsSet(branch) == taken;
        if (knowledge.zero != true) return;
        std::ranges::replace(knowledge.registers, knowledge.flagged, 0U);
        knowledge.flagged = 0;
    }

    // A branch that is always taken is a byte shorter than a jmp, but a cycle slower if it crosses a page.
    void shorten(Line& jump) {
        if (jump.frequency * routine.weights.cycle > 8 * routine.weights.byte) return;
        for (const Mnemonic branch :
             {Mnemonic::Bcc, Mnemonic::Bcs, Mnemonic::Bne, Mnemonic::Beq, Mnemonic::Bpl, Mnemonic::Bmi}) {
            if (!routine.cmos && *flagOf(now, branch) != wantsSet(branch)) continue;
            jump.mnemonic = routine.cmos ? Mnemonic::Bra : branch;
            jump.mode = Mode::Relative;
            jump.flags = routine.cmos ? 0 : assembler::kAlwaysTaken;
            return;
        }
    }

    void leave(Line& line) {
        Knowledge taken = now;
        assume(taken, line.mnemonic, true);
        --pending[line.label];
        const auto [entry, isNew] = waiting.try_emplace(line.label, taken);
        if (!isNew) meet(entry->second, taken);
        if (isLast && isLocalJump(line)) return shorten(line);
        assume(now, line.mnemonic, false);
    }

    // Fixed symbols are not: two of them may name one byte.
    bool isTracked(const Line& line) const {
        return line.mode == Mode::Absolute && !line.isVolatile && line.address.symbol != ir::SymbolId::None &&
               module[line.address.symbol].kind == ir::SymbolKind::Variable;
    }

    void note(Address address, Content content) {
        std::erase_if(now.memory, [&](const auto& entry) { return entry.first == address; });
        if (now.memory.size() == kRememberedBytes) now.memory.erase(now.memory.begin());
        now.memory.emplace_back(address, content);
    }

    Content operandOf(const Line& line) {
        if (line.mode == Mode::Immediate && line.address.symbol == ir::SymbolId::None && line.label == kNoLabel)
            return static_cast<Content>(line.address.offset);
        if (!isTracked(line)) return unknown();
        const auto found = std::ranges::find(now.memory, line.address, &std::pair<Address, Content>::first);
        if (found != now.memory.end()) return found->second;
        note(line.address, unknown());
        return lastContent;
    }

    static std::optional<Register> among(const std::array<Mnemonic, 3>& mnemonics, Mnemonic mnemonic) {
        for (const Register which : kRegisters)
            if (mnemonics[which] == mnemonic) return which;
        return {};
    }

    // The register that a load or a transfer sets, and to what.
    std::optional<std::pair<Register, Content>> moveOf(const Line& line) {
        if (const auto which = among(kLoads, line.mnemonic)) return std::pair(*which, operandOf(line));
        for (const Register index : {X, Y}) {
            if (line.is(kFromA[index])) return std::pair(index, now.registers[A]);
            if (line.is(kToA[index])) return std::pair(A, now.registers[index]);
        }
        return {};
    }

    void improveMove(Line& line, Register which, Content content, isa::Resources needed) {
        const auto become = [&](Mnemonic mnemonic) {
            line = {.mnemonic = mnemonic, .span = line.span, .frequency = line.frequency};
        };
        if (now.registers[which] == content && (now.flagged == content || (needed & kNegativeAndZero) == 0))
            line.role = Role::Removed;
        else if (which != A && now.registers[A] == content)
            become(kFromA[which]);
        else if (which == A && (now.registers[X] == content || now.registers[Y] == content))
            become(kToA[now.registers[X] == content ? X : Y]);
        else if (which != A && isLiteral(content) && now.registers[which] == (content + 255) % 256)
            become(kIncrements[which]);
        else if (which != A && isLiteral(content) && now.registers[which] == (content + 1) % 256)
            become(kDecrements[which]);
    }

    void improve(Line& line, isa::Resources needed) {
        if (isTracked(line) && (isa::effects(line.mnemonic, line.mode).writes & isa::kMemory) == 0 &&
            isa::encode(Cpu::Mos6502, line.mnemonic, Mode::Immediate) && isLiteral(operandOf(line))) {
            line.address = {.offset = static_cast<int32_t>(operandOf(line))};
            line.mode = Mode::Immediate;
        }
        if (const auto move = moveOf(line)) return improveMove(line, move->first, move->second, needed);
        const auto stored = among(kStores, line.mnemonic);
        const auto compared = among(kCompares, line.mnemonic);
        if ((stored && isTracked(line) && operandOf(line) == now.registers[*stored]) ||
            (compared && operandOf(line) == 0 && now.flagged == now.registers[*compared] &&
             (needed & isa::kCarry) == 0) ||
            (line.is(Mnemonic::Clc) && now.carry == false) || (line.is(Mnemonic::Sec) && now.carry == true))
            line.role = Role::Removed;
    }

    void execute(const Line& line) {
        if (const auto move = moveOf(line)) return setFlags(now.registers[move->first] = move->second);
        const isa::Resources writes = effectsOf(line).writes;
        Content result = unknown();
        for (const Register index : {X, Y})
            if (isLiteral(now.registers[index]) && (line.is(kIncrements[index]) || line.is(kDecrements[index])))
                result = (now.registers[index] + (line.is(kIncrements[index]) ? 1 : 255)) % 256;
        if (const auto stored = among(kStores, line.mnemonic)) result = now.registers[*stored];
        const bool isCall = line.is(Mnemonic::Jsr);
        for (const Register which : kRegisters)
            if ((writes & bitOf(which)) != 0) now.registers[which] = isCall ? unknown() : result;
        if ((writes & isa::kCarry) != 0) now.carry.reset();
        if (line.is(Mnemonic::Clc) || line.is(Mnemonic::Sec)) now.carry = line.is(Mnemonic::Sec);
        if ((writes & isa::kZero) != 0) setFlags(result);
        if (line.is(Mnemonic::Lsr)) now.negative = false;
        if ((writes & isa::kMemory) == 0) return;
        if (isCall || !isTracked(line)) return now.memory.clear();
        note(line.address, result);
    }

    static constexpr std::array kFromA{Mnemonic::Invalid, Mnemonic::Tax, Mnemonic::Tay};
    static constexpr std::array kToA{Mnemonic::Invalid, Mnemonic::Txa, Mnemonic::Tya};

    const ir::Module& module;
    const Routine& routine;
    Lines& lines;
    bool isLast;
    std::vector<isa::Resources> live;
    std::vector<uint32_t> pending;  // by label: the references not yet passed
    std::map<uint32_t, Knowledge> waiting;
    Knowledge now;
    Content lastContent = kNone;
};

}  // namespace

void polish(const ir::Module& module, const Routine& routine, Lines& lines) {
    // What a pinned routine leaves in registers may be meant for code that it calls or returns to.
    for (Line& line : lines)
        if (routine.pinned && (line.is(Mnemonic::Jsr) || endsFlow(line)) && !isLocalJump(line))
            line.passes = isa::kA | isa::kX | isa::kY | isa::kFlags;
    shortenJumps(lines);
    Tracer(module, routine, lines, false).run();
    removeDeadInstructions(lines);
    shortenJumps(lines);
    Tracer(module, routine, lines, true).run();
}

}  // namespace poly8::mos6502
