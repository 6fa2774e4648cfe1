// Tail calls, jump threading, and the removal of the labels and the code that these leave unused. Many blocks turn out
// to need no instructions, which could not be known before selection.
//
// A *local* label or jump is one within the routine, which Line::label numbers. Line::passes is the registers and flags
// that a call or a return hands over, which liveness takes to be read there.
#include "backends/mos6502/finish/peephole.hpp"
#include "backends/mos6502/forms/line_liveness.hpp"

namespace poly8::mos6502 {
namespace {

// Jumps that one branch is threaded through. The limit is there for an endless loop of jumps.
constexpr int kMaxHops = 8;

// The first position from `at` on that is no label. It may be the end.
size_t skipLabels(const Lines& lines, size_t at) {
    while (at < lines.size() && lines[at].role == Role::Label) ++at;
    return at;
}

// jsr f / rts  ->  jmp f. The rts stays for any branch that goes to it.
void makeTailCall(Lines& lines, size_t at) {
    Line& call = lines[at];
    const size_t next = skipLabels(lines, at + 1);
    if (!call.allowsTailCall || next == lines.size() || !lines[next].is(Mnemonic::Rts)) return;

    // A return that hands over flags is left alone. The callee's flags would reach the caller through a jmp just as
    // well. But `clobbers` lists only registers, so the last line here would take those flags for ones that must be set
    // before the jump.
    if ((lines[next].passes & isa::kFlags) != 0) return;

    // A result that the callee leaves alone must now be in its register at the jump.
    call.mnemonic = Mnemonic::Jmp;
    call.passes |= lines[next].passes & ~call.clobbers;
}

// For a branch or a local jump.
void simplifyJump(Lines& lines, size_t at, const std::vector<uint32_t>& labelPositions) {
    Line& line = lines[at];
    const auto isJumpAt = [&](size_t position) { return position < lines.size() && isLocalJump(lines[position]); };

    // bne a ... a: jmp b  ->  bne b
    size_t target = skipLabels(lines, labelPositions[line.label]);
    for (int hop = 0; hop < kMaxHops && isJumpAt(target); ++hop) {
        line.label = lines[target].label;
        target = skipLabels(lines, labelPositions[line.label]);
    }

    if (target == skipLabels(lines, at + 1)) {
        // jmp a / a:  ->  a:
        line.role = Role::Removed;
    } else if (isLocalJump(line) && target < lines.size() && lines[target].is(Mnemonic::Rts)) {
        // jmp a ... a: rts  ->  rts
        line = lines[target];
    } else if (isBranch(line) && isJumpAt(at + 1) && target == skipLabels(lines, at + 2)) {
        // bne a / jmp b / a:  ->  beq b / a:, where no label stands before the jmp, so that nothing else reaches it
        line.mnemonic = isa::oppositeBranch(line.mnemonic);
        line.label = lines[at + 1].label;
        lines[at + 1].role = Role::Removed;
    }
}

void removeUnreachable(Lines& lines) {
    const std::vector<uint32_t> references = countReferences(lines);
    bool isReached = true;
    for (Line& line : lines) {
        if (isLocalLabel(line) && references[line.label] == 0) line.role = Role::Removed;

        // Control may arrive at any label that is left, and at one inside assembly.
        if (line.role != Role::Instruction && line.role != Role::Removed) isReached = true;
        if (line.role == Role::Instruction && !isReached) line.role = Role::Removed;
        if (endsFlow(line)) isReached = false;
    }
}

}  // namespace

void simplifyJumps(Lines& lines) {
    const std::vector<uint32_t> labelPositions = findLabels(lines);
    for (size_t at = 0; at < lines.size(); ++at) {
        if (lines[at].is(Mnemonic::Jsr)) makeTailCall(lines, at);
        if (isBranch(lines[at]) || isLocalJump(lines[at])) simplifyJump(lines, at, labelPositions);
    }
    removeUnreachable(lines);
    eraseRemoved(lines);
}

}  // namespace poly8::mos6502
