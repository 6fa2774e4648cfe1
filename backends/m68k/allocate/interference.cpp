// Liveness by walking back from each register's uses, which takes time in proportion to the live ranges. Then one
// backward pass over each block: what a step writes interferes with all that is live after it.
#include "backends/m68k/allocate/interference.hpp"

#include <algorithm>

namespace poly8::m68k {
namespace {

// At one point. Beyond it the stalest go to memory unweighed, which keeps the graph's size linear.
constexpr size_t kMostLive = 64;

template <typename Visit>
void forEachMention(const Routine& routine, const Step& step, Visit visit) {
    for (const Mention& mention : mentionsOf(step)) visit(mention);
    if (step.mnemonic != Mnemonic::Rts) return;
    for (const Port& result : routine.results)
        if (result.place.isRegister()) visit(Mention{.number = result.place.base, .read = result.size});
}

// Insertion, removal and iteration in time that does not depend on the number of registers.
class LiveSet {
public:
    explicit LiveSet(Register count) : positions(count, kNone) {}

    void insert(Register number) {
        if (positions[number] != kNone) return;
        positions[number] = static_cast<uint32_t>(members.size());
        members.push_back(number);
    }

    void erase(Register number) {
        if (positions[number] == kNone) return;
        members[positions[number]] = members.back();
        positions[members.back()] = positions[number];
        members.pop_back();
        positions[number] = kNone;
    }

    void clear() {
        while (!members.empty()) erase(members.back());
    }

    std::vector<Register> members;

private:
    std::vector<uint32_t> positions;
};

class GraphBuilder {
public:
    explicit GraphBuilder(const Routine& code)
        : routine(code),
          graph{std::vector<Node>(code.registerCount), liveRegisters(code)},
          live(code.registerCount),
          lastMentions(code.registerCount) {}

    Interference run() {
        findWidths();
        for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
            live.clear();
            liveReal = 0;
            for (const uint32_t next : routine.blocks[block].successors)
                for (const Register number : graph.liveIn[next]) makeLive(number);
            const std::vector<Step>& steps = routine.blocks[block].steps;
            for (auto step = steps.rbegin(); step != steps.rend(); ++step) stepBack(*step, block);
            if (block == 0) enter();
        }
        for (Node& node : graph.nodes) {
            std::ranges::sort(node.neighbours);
            node.neighbours.erase(std::ranges::unique(node.neighbours).begin(), node.neighbours.end());
        }
        return std::move(graph);
    }

private:
    // A parameter that any block mentions is as wide as what callers put there, even if only its low part is used.
    void findWidths() {
        for (const Block& block : routine.blocks) {
            for (const Step& step : block.steps) {
                forEachMention(routine, step, [&](const Mention& mention) {
                    widen(mention.number, mention.read);
                    widen(mention.number, mention.written);
                });
            }
        }
        for (const Port& parameter : routine.parameters)
            if (isNeeded(parameter)) widen(parameter.place.base, parameter.size);
    }

    bool isNeeded(const Port& parameter) const {
        return parameter.place.isRegister() && graph.nodes[parameter.place.base].width != 0;
    }

    void makeLive(Register number) {
        if (graph.nodes[number].isCrowdedOut) return;
        live.insert(number);
        if (live.members.size() <= kMostLive) return;
        const Register stalest = std::ranges::min(live.members, {}, [&](Register each) { return lastMentions[each]; });
        graph.nodes[stalest].isCrowdedOut = true;
        live.erase(stalest);
    }

    // A copy's source holds the same value, so it may share the register.
    void define(Register number, Register same) {
        if (isVirtual(number))
            graph.nodes[number].forbidden |=
                isVirtual(same) || same == kNoRegister ? liveReal : liveReal & ~setOf(same);
        for (const Register other : live.members) {
            if (other == number || other == same) continue;
            if (isVirtual(number)) {
                graph.nodes[number].neighbours.push_back(other);
                graph.nodes[other].neighbours.push_back(number);
            } else {
                graph.nodes[other].forbidden |= setOf(number);
            }
        }
    }

    void enter() {
        for (const Port& parameter : routine.parameters)
            if (isNeeded(parameter)) makeLive(parameter.place.base);
        for (const Register number : live.members) define(number, kNoRegister);
    }

    void widen(Register number, Size size) {
        uint8_t& width = graph.nodes[number].width;
        width = std::max(width, static_cast<uint8_t>(bytesOf(size)));
    }

    void cross(const Step& step, uint32_t block) {
        const Transfer& transfer = routine.transfers[step.transfer];
        for (const Register number : live.members) {
            Node& node = graph.nodes[number];
            node.forbidden |= registersIn(transfer.gives) | (transfer.maySave ? 0 : transfer.clobbers);
            node.calls.emplace_back(step.transfer, block);
        }
        liveReal = registersIn(transfer.reads);
    }

    void stepBack(const Step& step, uint32_t block) {
        if (step.transfer != kNone) cross(step, block);
        for (const Register number : live.members) ++graph.nodes[number].length;
        forEachMention(routine, step, [&](const Mention& mention) {
            lastMentions[mention.number] = ++clock;
            if (mention.written != Size::None) define(mention.number, step.isCopy() ? step.source.base : kNoRegister);
        });
        forEachMention(routine, step, [&](const Mention& mention) {
            if (mention.replaces && isVirtual(mention.number)) live.erase(mention.number);
            if (mention.replaces && !isVirtual(mention.number))
                liveReal &= static_cast<RegisterSet>(~setOf(mention.number));
        });
        forEachMention(routine, step, [&](const Mention& mention) {
            if (!mention.replaces && isVirtual(mention.number)) makeLive(mention.number);
            if (!mention.replaces && !isVirtual(mention.number)) liveReal |= setOf(mention.number);
        });
    }

    const Routine& routine;
    Interference graph;
    LiveSet live;
    RegisterSet liveReal = 0;
    std::vector<uint32_t> lastMentions;
    uint32_t clock = 0;
};

}  // namespace

std::vector<std::vector<Register>> liveRegisters(const Routine& routine) {
    std::vector<std::vector<uint32_t>> exposed(routine.registerCount);  // blocks that read it before replacing it
    std::vector<std::vector<uint32_t>> replacing(routine.registerCount);
    for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
        const auto has = [block](const std::vector<uint32_t>& list) { return !list.empty() && list.back() == block; };
        for (const Step& step : routine.blocks[block].steps) {
            forEachMention(routine, step, [&](const Mention& mention) {
                if (!mention.replaces && !has(replacing[mention.number]) && !has(exposed[mention.number]))
                    exposed[mention.number].push_back(block);
            });
            forEachMention(routine, step, [&](const Mention& mention) {
                if (mention.replaces && !has(replacing[mention.number])) replacing[mention.number].push_back(block);
            });
        }
    }
    const auto predecessors = routine.predecessors();
    std::vector<std::vector<Register>> liveIn(routine.blocks.size());
    std::vector<Register> replaces(routine.blocks.size(), kNoRegister);
    for (Register number = kFirstVirtual; number < routine.registerCount; ++number) {
        for (const uint32_t block : replacing[number]) replaces[block] = number;
        std::vector<uint32_t>& pending = exposed[number];
        while (!pending.empty()) {
            const uint32_t block = pending.back();
            pending.pop_back();
            if (!liveIn[block].empty() && liveIn[block].back() == number) continue;
            liveIn[block].push_back(number);
            for (const uint32_t earlier : predecessors[block])
                if (replaces[earlier] != number) pending.push_back(earlier);
        }
    }
    return liveIn;
}

Interference findInterference(const Routine& routine) { return GraphBuilder(routine).run(); }

}  // namespace poly8::m68k
