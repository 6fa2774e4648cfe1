// Equal runs are found by sorting places by their first instruction, then each group by its second, and so on. The
// run that gains most is taken first, and the others are weighed again with what it leaves.
#include "backends/mos6502/finish/share_sequences.hpp"

#include <queue>

namespace poly8::mos6502 {
namespace {

constexpr uint32_t kLongestRun = 24;  // instructions
constexpr float kBytesOfCall = 3;
constexpr float kCyclesOfCall = 12;
constexpr float kLeastGain = 3;               // bytes
constexpr float kCycleWeightForSize = 0.01F;  // even -Os leaves the busiest loops whole

bool canMove(const Line& line) {
    if (line.role != Role::Instruction || line.label != kNoLabel || line.is(Mnemonic::Jmp)) return false;
    if (line.is(Mnemonic::Jsr)) return line.allowsTailCall;
    const isa::Effects effects = isa::effects(line.mnemonic, line.mode);
    return ((effects.reads | effects.writes) & isa::kStack) == 0;
}

uint32_t exactSizeOf(const ir::Module& module, const Line& line) {
    if (line.mode != Mode::Absolute && line.mode != Mode::AbsoluteX) return isa::instructionSize(line.mode);
    if (line.address.symbol == ir::SymbolId::None) return line.address.offset < 256 ? 2 : 3;
    const ir::Symbol& symbol = module[line.address.symbol];
    return symbol.zeroPageAddress || (symbol.kind == ir::SymbolKind::Fixed && symbol.value < 256) ? 2 : 3;
}

class Sharer {
public:
    Sharer(const Context& context, std::vector<Lines>& code);

    std::vector<Lines> run();

private:
    struct Place {
        Line* line = nullptr;
        uint32_t token = 0;  // equal for equal instructions; 0 for one that stays, or is taken
        float size = 0;
        float slowdown = 0;  // of a call here, as bytes
    };
    struct Run {
        uint32_t length = 0;
        float size = 0;
        std::vector<uint32_t> starts;
    };

    void extend(const Run& run);
    float weigh(Run& run) const;
    Lines take(const Run& run, uint32_t number);

    std::vector<Place> places;
    std::vector<Run> runs;
    std::priority_queue<std::pair<float, size_t>> gains;
};

Sharer::Sharer(const Context& context, std::vector<Lines>& code) {
    const float cycle = (context.forSpeed ? context.weights.cycle : kCycleWeightForSize) / context.weights.byte;
    std::map<std::tuple<Mnemonic, Mode, assembler::Part, uint8_t, Address>, uint32_t> tokens;
    for (uint32_t number = 0; number < code.size(); ++number) {
        const auto id = static_cast<ir::FunctionId>(number);
        // Their timing, or the depth of the stack, may matter.
        if (context.module[id].is(ir::InInterrupt | ir::Isolated) || context.graph.isRecursive(id)) continue;
        const auto calls = static_cast<float>(context.callFrequencies[number]);
        for (Line& line : code[number]) {
            Place& place = places.emplace_back(Place{.line = &line});
            if (!canMove(line)) continue;
            place.token =
                tokens.try_emplace({line.mnemonic, line.mode, line.part, line.flags, line.address}, tokens.size() + 1)
                    .first->second;
            place.size = static_cast<float>(exactSizeOf(context.module, line));
            place.slowdown = kCyclesOfCall * calls * line.frequency * cycle;
        }
        places.emplace_back();
    }
}

void Sharer::extend(const Run& run) {
    std::vector<uint32_t> starts = run.starts;
    const auto nextToken = [&](uint32_t start) { return places[start + run.length].token; };
    std::erase_if(starts, [&](uint32_t start) { return nextToken(start) == 0; });
    std::ranges::stable_sort(starts, {}, nextToken);
    for (auto first = starts.begin(), end = first; first != starts.end(); first = end) {
        end = std::find_if(first, starts.end(), [&](uint32_t start) { return nextToken(start) != nextToken(*first); });
        if (end - first < 2) continue;
        Run longer{run.length + 1, run.size + places[*first + run.length].size, {first, end}};
        if (longer.length < kLongestRun) extend(longer);
        const float gain = weigh(longer);
        if (gain < kLeastGain) continue;
        gains.emplace(gain, runs.size());
        runs.push_back(std::move(longer));
    }
}

// Drops the places that are gone, overlap or are too busy, and gives the gain of the rest.
float Sharer::weigh(Run& run) const {
    float gain = -run.size - 1;
    uint32_t free = 0;
    std::erase_if(run.starts, [&](uint32_t start) {
        const float own = run.size - kBytesOfCall - places[start].slowdown;
        const auto first = places.begin() + start;
        if (start < free || own <= 0 ||
            std::any_of(first, first + run.length, [](const Place& place) { return place.token == 0; }))
            return true;
        gain += own;
        free = start + run.length;
        return false;
    });
    return gain;
}

Lines Sharer::take(const Run& run, uint32_t number) {
    Lines body;
    for (const uint32_t start : run.starts) {
        for (Place& place : std::span(places).subspan(start, run.length)) {
            if (start == run.starts[0]) body.push_back(*place.line);
            place.line->role = Role::Removed;
            place.token = 0;
        }
        Line& call = *places[start].line;
        call = {.mnemonic = Mnemonic::Jsr, .mode = Mode::Absolute, .sequence = number, .span = call.span};
    }
    for (Line& line : body) line.span = {};
    body.back().is(Mnemonic::Jsr) ? void(body.back().mnemonic = Mnemonic::Jmp)
                                  : body.push_back({.mnemonic = Mnemonic::Rts});
    return body;
}

std::vector<Lines> Sharer::run() {
    Run empty;
    for (uint32_t start = 0; start < places.size(); ++start) empty.starts.push_back(start);
    extend(empty);
    std::vector<Lines> bodies;
    while (!gains.empty()) {
        const auto [before, number] = gains.top();
        gains.pop();
        const float gain = weigh(runs[number]);
        if (gain >= before)
            bodies.push_back(take(runs[number], static_cast<uint32_t>(bodies.size())));
        else if (gain >= kLeastGain)
            gains.emplace(gain, number);
    }
    return bodies;
}

}  // namespace

std::vector<Lines> shareSequences(const Context& context, std::vector<Lines>& code) {
    // A block with an address may be in a bank of its own, and a failed check shows the calls that led to it.
    const ir::Module& module = context.module;
    const bool isScattered =
        std::ranges::any_of(module.units, [](const ir::Unit& unit) { return unit.address.has_value(); });
    if (!context.optimizes || isScattered || module.settings.asserts) return {};
    return Sharer(context, code).run();
}

}  // namespace poly8::mos6502
