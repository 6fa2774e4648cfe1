// A guard stands on the straight way to its open edge, at the place where it has least to save. Two recursive calls
// in a row share one.
#include "backends/stack/guards.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "backends/assembler/cpu/mos6502.hpp"

namespace poly8::stack {
namespace {

using assembler::Instruction;
using assembler::SymbolId;

// Reaching either limit only makes a guard dearer.
constexpr size_t kLongestApproach = 64;     // instructions before an open edge among which its guard's place is sought
constexpr size_t kMostLivenessSteps = 400;  // past this many, whatever is still in doubt counts as live

constexpr isa::Resources kComparisonFlags = isa::kCarry | isa::kZero | isa::kNegative;

// The assembler makes several instructions of a far branch, so only the others can be matched with their items.
bool isBranch(const Instruction& instruction, Cpu cpu) {
    const assembler::Flow flow = assembler::instructionSet(cpu).effects(instruction).flow;
    return flow == assembler::Flow::Branches || flow == assembler::Flow::Jumps;
}

class Planner {
public:
    Planner(const Graph& whole, const Depths& found, Cpu model, Guards& made)
        : graph(whole), depths(found), cpu(model), arrivals(findArrivals(whole)), guards(made) {}

    bool guard(const Edge& edge) {
        const std::vector<Place> places = approach(edge);
        if (places.empty()) return false;

        auto chosen = std::ranges::find_if(places, [&](const Place& place) { return guards.contains(place.node); });
        if (chosen == places.end())
            chosen = std::ranges::min_element(places, {},
                                              [&](const Place& place) { return std::popcount(liveAt(place.node)); });

        Guard& made = guards[chosen->node];
        made.need = std::max({made.need, chosen->need, depths.bytes[chosen->node]});
        made.live = liveAt(chosen->node);
        return true;
    }

private:
    struct Place {
        NodeId node;
        int32_t need;
    };

    // The instructions that always run before the edge is taken, nearest first.
    std::vector<Place> approach(const Edge& edge) const {
        std::vector<Place> places;
        int32_t need = edge.bytes + depths.bytes[edge.to];
        NodeId node = edge.from;
        for (size_t count = 0; count < kLongestApproach && graph.isGenerated(node); ++count) {
            if (!isBranch(graph.steps[node].line->instruction, cpu)) places.push_back({node, need});
            if (arrivals[node].size() != 1) break;

            const Edge& arrival = graph.edges[arrivals[node][0]];
            if (arrival.isCall) break;
            need += arrival.bytes;
            node = arrival.from;
        }
        return places;
    }

    // What a guard before the node would have to keep. A is needed only as a place for X.
    uint16_t liveAt(NodeId node) const {
        if (cpu == Cpu::M68000) return readFirst(node, 1);
        uint16_t live = readFirst(node, isa::kX);
        if (live != 0) live |= readFirst(node, isa::kA);
        return live | (readFirst(node, kComparisonFlags) != 0 ? isa::kCarry : 0);
    }

    // Those of `wanted` that some path from the node reads before it writes them.
    uint16_t readFirst(NodeId start, uint16_t wanted) const {
        uint16_t read = 0;
        std::set<std::pair<NodeId, uint16_t>> seen;
        std::vector<std::pair<NodeId, uint16_t>> waiting{{start, wanted}};
        while (!waiting.empty() && read != wanted) {
            auto [node, doubtful] = waiting.back();
            waiting.pop_back();
            if (!seen.emplace(node, doubtful).second) continue;

            read |= graph.steps[node].reads & doubtful;
            doubtful &= ~(graph.steps[node].writes | read);
            if (doubtful == 0) continue;

            const std::optional<std::vector<NodeId>> next =
                seen.size() < kMostLivenessSteps ? runsAfter(node) : std::nullopt;
            if (!next) read |= doubtful;
            for (const NodeId each : next.value_or(std::vector<NodeId>{})) waiting.emplace_back(each, doubtful);
        }
        return read;
    }

    // Null if that may be unknown code.
    std::optional<std::vector<NodeId>> runsAfter(NodeId node) const {
        const Step& step = graph.steps[node];
        if (step.action == Action::Returns) return returnsTo(node);

        std::vector<NodeId> next;
        for (EdgeId id = graph.beginOf(node); id < graph.endOf(node); ++id)
            if (graph.edges[id].isCall == (step.action == Action::Calls)) next.push_back(graph.edges[id].to);
        const size_t expected = step.action == Action::Branches ? 2 : 1;
        if (next.size() < expected || step.aim == Aim::Pointer) return std::nullopt;
        return next;
    }

    // Walks back from a return to the calls that lead to it.
    std::optional<std::vector<NodeId>> returnsTo(NodeId end) const {
        std::vector<NodeId> sites;
        std::set<NodeId> seen{end};
        std::vector<NodeId> waiting{end};
        while (!waiting.empty()) {
            const NodeId node = waiting.back();
            waiting.pop_back();
            if (node >= graph.anyAddressed || arrivals[node].empty() || seen.size() > kMostLivenessSteps)
                return std::nullopt;

            for (const EdgeId id : arrivals[node]) {
                const Edge& edge = graph.edges[id];
                if (edge.isCall)
                    sites.push_back(edge.from + 1);
                else if (seen.insert(edge.from).second)
                    waiting.push_back(edge.from);
            }
        }
        return sites;
    }

    const Graph& graph;
    const Depths& depths;
    Cpu cpu;
    std::vector<std::vector<EdgeId>> arrivals;
    Guards& guards;
};

// cmp #limit / bcs stop. A compiled sub takes nothing in the flags.
std::vector<Instruction> guardOfArgument(const Guard::Argument& argument, assembler::Expression stop) {
    using enum isa::Mnemonic;
    const isa::Mnemonic compare = argument.place == isa::kA ? Cmp : argument.place == isa::kX ? Cpx : Cpy;
    return {assembler::mos6502(compare, isa::Mode::Immediate, assembler::number(argument.limit)),
            assembler::mos6502(Bcs, isa::Mode::Relative, stop)};
}

// tsx / cpx #least / bcc stop
std::vector<Instruction> guardOf6502(const Guard& guard, uint32_t floor, assembler::Expression stop) {
    using assembler::mos6502;
    using enum isa::Mnemonic;
    constexpr int32_t kStackPage = 0x100;
    if (guard.argument) return guardOfArgument(*guard.argument, stop);

    // The stack pointer is at the first free byte.
    const int32_t least = std::clamp(static_cast<int32_t>(floor) - kStackPage + guard.need - 1, 0, UINT8_MAX);
    std::vector code{mos6502(Tsx), mos6502(Cpx, isa::Mode::Immediate, assembler::number(least)),
                     mos6502(Bcc, isa::Mode::Relative, stop)};
    const auto keep = [&](isa::Resources what, isa::Mnemonic save, isa::Mnemonic restore) {
        if ((guard.live & what) == 0) return;
        code.insert(code.begin(), mos6502(save));
        code.push_back(mos6502(restore));
    };
    keep(isa::kX, Txa, Tax);
    keep(isa::kA, Pha, Pla);
    keep(isa::kCarry, Php, Plp);
    return code;
}

// cmpa #least,sp / bcs stop
std::vector<Instruction> guardOf68000(const Guard& guard, uint32_t floor, assembler::Expression stop) {
    using assembler::m68000;
    using assembler::m68kOperand;
    using m68k::kStackPointer;
    using m68k::Mode;
    using m68k::Size;
    using enum m68k::Mnemonic;

    const assembler::Expression least = assembler::number(static_cast<int32_t>(floor + guard.need));
    std::vector code{
        m68000(Cmpa, Size::None, m68kOperand(Mode::Immediate, 0, least),
               m68kOperand(Mode::AddressRegister, kStackPointer)),
        m68000(Bcc, Size::None, m68kOperand(Mode::Target, 0, stop), m68kOperand(Mode::None), m68k::Condition::Cs)};
    if (guard.live == 0) return code;

    code.insert(code.begin(),
                m68000(Move, Size::Word, m68kOperand(Mode::Sr), m68kOperand(Mode::PreDecrement, kStackPointer)));
    code.push_back(m68000(Move, Size::Word, m68kOperand(Mode::PostIncrement, kStackPointer), m68kOperand(Mode::Ccr)));
    return code;
}

}  // namespace

void planGuards(const Graph& graph, const Depths& depths, Cpu cpu, std::set<EdgeId>& edges, Guards& guards) {
    if (edges.empty()) return;

    // In the order of their addresses, so that a later call finds the guard of an earlier one.
    Planner planner(graph, depths, cpu, guards);
    std::erase_if(edges, [&](EdgeId edge) { return !planner.guard(graph.edges[edge]); });
}

std::vector<SymbolId> addGuards(const Guards& guards, const Graph& graph, uint32_t floor, SymbolId stop,
                                assembler::Program& program) {
    const Cpu cpu = program.machine.cpu;
    const auto make = program.machine.is6502() ? guardOf6502 : guardOf68000;
    std::vector<SymbolId> halts;
    const auto write = [&](const Guard& guard, Span span, assembler::Chunk& chunk) {
        const SymbolId target =
            stop != SymbolId::None
                ? stop
                : halts.emplace_back(program.add({.scope = chunk.owner, .kind = assembler::SymbolKind::Local}));
        for (const Instruction& each : make(guard, floor, assembler::address(target))) {
            if (target != stop && isBranch(each, cpu)) chunk.items.emplace_back(assembler::Label{target}, span);
            chunk.items.push_back({each, span});
        }
    };

    // By sub: its generated instructions that are no branches.
    std::map<SymbolId, std::vector<NodeId>> nodes;
    for (const auto& [node, guard] : guards) nodes[graph.steps[node].line->chunk->owner];
    for (NodeId node = 0; node < graph.anyAddressed; ++node) {
        const assembler::Line& line = *graph.steps[node].line;
        const auto sub = nodes.find(line.chunk->owner);
        if (sub != nodes.end() && !line.handWritten && !isBranch(line.instruction, cpu)) sub->second.push_back(node);
    }

    for (assembler::Segment& segment : program.segments)
        for (assembler::Chunk& chunk : segment.chunks) {
            const auto sub = nodes.find(chunk.owner);
            if (sub == nodes.end() || chunk.owner == SymbolId::None) continue;

            auto node = sub->second.begin();
            for (assembler::Item& item : std::exchange(chunk.items, {})) {
                const auto* instruction = std::get_if<Instruction>(&item.content);
                const bool isMatched = instruction != nullptr && !isBranch(*instruction, cpu);
                if (const auto guard = isMatched ? guards.find(*node++) : guards.end(); guard != guards.end())
                    write(guard->second, item.span, chunk);
                chunk.items.push_back(std::move(item));
            }
        }
    return halts;
}

}  // namespace poly8::stack
