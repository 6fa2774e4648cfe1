// Outlining: a sequence of instructions that occurs several times becomes a subroutine, and each occurrence a jsr. jsr
// and rts change no register or flag, so any sequence works there unless it uses the stack or a label.
//
// The whole program's instructions are laid in a row of *tokens*, with equal tokens for equal instructions. A *run* is
// a string of tokens, with all the positions where it starts. The runs that repeat are found by grouping the positions
// by their first token, then each group by its second, and so on: a walk of the suffix tree, to a bounded depth.
//
// The runs are then taken greedily, the one that gains most first. Taking one spoils those that overlap it. Gains only
// ever fall, so a run is weighed again just when it comes to the top of the queue, and is taken if its gain has held.
#include "backends/mos6502/finish/share_sequences.hpp"

#include <queue>

namespace poly8::mos6502 {
namespace {

// In instructions. It bounds the search. A longer repeat becomes several subroutines.
constexpr uint32_t kLongestRun = 24;

// In lines. A routine of the library's that is no longer stays whole.
constexpr size_t kLongestWholeRoutine = 30;

constexpr float kBytesOfCall = 3;
constexpr float kBytesOfReturn = 1;
constexpr float kCyclesOfCall = 12;  // jsr and rts

// In bytes. A smaller gain is not thought worth the time, the stack and the harder listing.
constexpr float kLeastGain = 3;

// At -Os cycles count for next to nothing elsewhere. This weight is there so that the busiest loops still stay whole.
constexpr float kCycleWeightForSize = 0.01F;

// The token of a line that no run may contain: one that cannot move, or that a run has taken already.
constexpr uint32_t kNoToken = 0;

// In a subroutine a line has one more return address on the stack, and none of the routine's labels. A jmp would leave
// the subroutine with that address still there.
bool canMove(const Line& line) {
    if (line.role != Role::Instruction || line.label != kNoLabel || line.is(Mnemonic::Jmp)) return false;

    // `allowsTailCall` says that the callee does not look at its return address, or at what lies under that on the
    // stack.
    if (line.is(Mnemonic::Jsr)) return line.allowsTailCall;
    const isa::Effects effects = isa::effects(line.mnemonic, line.mode);
    return ((effects.reads | effects.writes) & isa::kStack) == 0;
}

// Zero page has been given out, so it is known which operands lie there. The few instructions that stay long all the
// same, and `ldx zp,y`, which is short, are misjudged by a byte. A Fixed symbol is one that is declared at an address.
uint32_t sizeOf(const ir::Module& module, const Line& line) {
    if (line.mode != Mode::Absolute && line.mode != Mode::AbsoluteX) return isa::instructionSize(line.mode);
    if (line.address.symbol == ir::SymbolId::None) return line.address.offset < 256 ? 2 : 3;

    const ir::Symbol& symbol = module[line.address.symbol];
    const bool isInZeroPage = symbol.zeroPageAddress || (symbol.kind == ir::SymbolKind::Fixed && symbol.value < 256);
    return isInZeroPage ? 2 : 3;
}

class Outliner {
public:
    Outliner(const Context& context, std::vector<Lines>& code);

    std::vector<Lines> run();

private:
    // One position in the row. All costs here are in bytes.
    struct Position {
        Line* line = nullptr;
        uint32_t token = kNoToken;
        float size = 0;
        float slowdown = 0;  // the time of a call here
    };
    struct Run {
        uint32_t length = 0;
        float size = 0;
        std::vector<uint32_t> starts;  // ascending
    };
    struct QueuedRun {
        float gain;
        size_t number;  // in `runs`

        auto operator<=>(const QueuedRun&) const = default;
    };

    void findExtensions(const Run& run);
    float weigh(Run& run) const;
    Lines take(const Run& run, uint32_t sequence);

    std::vector<Position> positions;
    std::vector<Run> runs;
    std::priority_queue<QueuedRun> queue;
};

Outliner::Outliner(const Context& context, std::vector<Lines>& code) {
    const float bytesPerCycle = (context.forSpeed ? context.weights.cycle : kCycleWeightForSize) / context.weights.byte;
    std::map<std::tuple<Mnemonic, Mode, assembler::Part, uint8_t, Address>, uint32_t> tokens;

    for (uint32_t number = 0; number < code.size(); ++number) {
        // In an interrupt the timing may matter.
        const auto id = static_cast<ir::FunctionId>(number);
        if (context.module[id].is(ir::InInterrupt)) continue;

        // A call would be much of the time of a short library routine, and how often that runs is only a guess.
        if (context.module[id].is(ir::FromLibrary) && code[number].size() <= kLongestWholeRoutine) continue;

        // A call from a subroutine has one more return address under it, and a recursion would pay that at each level.
        const bool mayMoveCalls = !context.graph.isRecursive(id);

        const auto calls = static_cast<float>(context.callFrequencies[number]);
        for (Line& line : code[number]) {
            Position& position = positions.emplace_back(Position{.line = &line});
            if (!canMove(line) || (line.is(Mnemonic::Jsr) && !mayMoveCalls)) continue;

            const auto nextToken = static_cast<uint32_t>(tokens.size() + 1);
            position.token =
                tokens.try_emplace({line.mnemonic, line.mode, line.part, line.flags, line.address}, nextToken)
                    .first->second;
            position.size = static_cast<float>(sizeOf(context.module, line));
            position.slowdown = kCyclesOfCall * calls * line.frequency * bytesPerCycle;
        }

        // This keeps runs from reaching into the next function, or beyond the end.
        positions.emplace_back();
    }
}

// Finds the longer runs that begin with this one and still repeat, and queues those that would gain.
void Outliner::findExtensions(const Run& run) {
    const auto nextToken = [&](uint32_t start) { return positions[start + run.length].token; };
    std::vector<uint32_t> starts = run.starts;
    std::erase_if(starts, [&](uint32_t start) { return nextToken(start) == kNoToken; });
    std::ranges::stable_sort(starts, {}, nextToken);

    for (auto first = starts.begin(), end = first; first != starts.end(); first = end) {
        end = std::find_if(first, starts.end(), [&](uint32_t start) { return nextToken(start) != nextToken(*first); });

        // It does not repeat.
        if (end - first < 2) continue;

        // weigh() drops the starts where this run does not pay, and a longer run may still pay there. So the longer
        // runs are found first.
        Run longer{run.length + 1, run.size + positions[*first + run.length].size, {first, end}};
        if (longer.length < kLongestRun) findExtensions(longer);

        const float gain = weigh(longer);
        if (gain < kLeastGain) continue;
        queue.push({gain, runs.size()});
        runs.push_back(std::move(longer));
    }
}

// Drops the starts where the run overlaps itself, is too busy for a call, or has been spoilt. Gives the gain of the
// rest, less the subroutine.
float Outliner::weigh(Run& run) const {
    float gain = -run.size - kBytesOfReturn;
    uint32_t firstFree = 0;
    size_t kept = 0;
    for (const uint32_t start : run.starts) {
        const float gainHere = run.size - kBytesOfCall - positions[start].slowdown;
        if (start < firstFree || gainHere <= 0) continue;

        const auto isTaken = [](const Position& position) { return position.token == kNoToken; };
        if (std::ranges::any_of(std::span(positions).subspan(start, run.length), isTaken)) continue;

        gain += gainHere;
        firstFree = start + run.length;
        run.starts[kept++] = start;
    }
    run.starts.resize(kept);
    return gain;
}

// Replaces the run by a call at each of its starts, and gives the subroutine. The other lines are only marked as
// removed, since the positions point at them.
Lines Outliner::take(const Run& run, uint32_t sequence) {
    Lines body;
    for (const Position& position : std::span(positions).subspan(run.starts[0], run.length)) {
        body.push_back(*position.line);
        body.back().span = {};  // it belongs to no one place in the source
    }

    // jsr f / rts  ->  jmp f. canMove() has let in only the calls that allow it.
    if (body.back().is(Mnemonic::Jsr))
        body.back().mnemonic = Mnemonic::Jmp;
    else
        body.push_back({.mnemonic = Mnemonic::Rts});

    for (const uint32_t start : run.starts) {
        for (Position& position : std::span(positions).subspan(start, run.length)) {
            position.line->role = Role::Removed;
            position.token = kNoToken;
        }
        Line& call = *positions[start].line;
        call = {.mnemonic = Mnemonic::Jsr, .mode = Mode::Absolute, .sequence = sequence, .span = call.span};

        // jsr shared / rts  ->  jmp shared. The last position of the row has no line.
        Line* next = positions[start + run.length].line;
        if (next != nullptr && next->is(Mnemonic::Rts) && !next->isComputedJump) {
            call.mnemonic = Mnemonic::Jmp;
            next->role = Role::Removed;
        }
    }
    return body;
}

std::vector<Lines> Outliner::run() {
    // The empty run starts everywhere.
    Run empty;
    for (uint32_t start = 0; start < positions.size(); ++start) empty.starts.push_back(start);
    findExtensions(empty);

    std::vector<Lines> bodies;
    while (!queue.empty()) {
        const QueuedRun top = queue.top();
        queue.pop();
        const float gain = weigh(runs[top.number]);
        if (gain >= top.gain)
            bodies.push_back(take(runs[top.number], static_cast<uint32_t>(bodies.size())));
        else if (gain >= kLeastGain)
            queue.push({gain, top.number});
    }
    return bodies;
}

}  // namespace

std::vector<Lines> shareSequences(const Context& context, std::vector<Lines>& code) {
    // A block with an address may lie in a bank of its own, from where a subroutine cannot be reached. And the report
    // of a failed check shows the calls that led to it, which should be the program's own.
    const ir::Module& module = context.module;
    const bool isScattered =
        std::ranges::any_of(module.units, [](const ir::Unit& unit) { return unit.address.has_value(); });
    if (!context.optimizes || isScattered || module.settings.asserts) return {};
    return Outliner(context, code).run();
}

}  // namespace poly8::mos6502
