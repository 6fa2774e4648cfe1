// Dominators are by Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
#include "backends/mos6502/flow.hpp"

#include <algorithm>
#include <utility>

namespace poly8::mos6502 {
namespace {

constexpr float kUsualTrips = 12;
constexpr float kMaxFrequency = 1e7F;

void findOrder(Flow& flow) {
    std::vector<bool> seen(flow.nodes.size());
    std::vector<std::pair<BlockId, size_t>> stack;
    for (BlockId root = 0; root < flow.nodes.size(); ++root) {
        if (!flow[root].isRoot || seen[root]) continue;
        seen[root] = true;
        stack.emplace_back(root, flow[root].successors.size());
        while (!stack.empty()) {
            auto& [id, left] = stack.back();
            if (left == 0) {
                flow.order.push_back(id);
                stack.pop_back();
            } else if (const BlockId next = flow[id].successors[--left]; !seen[next]) {
                seen[next] = true;
                stack.emplace_back(next, flow[next].successors.size());
            }
        }
    }
    std::ranges::reverse(flow.order);
    for (uint32_t rank = 0; rank < flow.order.size(); ++rank) {
        const BlockId id = flow.order[rank];
        flow.nodes[id].rank = rank;
        for (const BlockId next : flow[id].successors) flow.nodes[next].predecessors.push_back(id);
    }
}

// Works on ranks plus one, with 0 for a node above all roots.
void findDominators(Flow& flow) {
    constexpr uint32_t kUnset = UINT32_MAX;
    const size_t count = flow.order.size() + 1;
    std::vector<uint32_t> parent(count, kUnset);
    parent[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t node = 1; node < count; ++node) {
            const FlowNode& block = flow[flow.order[node - 1]];
            uint32_t common = block.isRoot ? 0 : kUnset;
            for (const BlockId predecessor : block.predecessors) {
                uint32_t other = flow[predecessor].rank + 1;
                if (parent[other] == kUnset) continue;
                if (common == kUnset) common = other;
                while (common != other) common > other ? common = parent[common] : other = parent[other];
            }
            changed |= std::exchange(parent[node], common) != common;
        }
    }
    std::vector<uint32_t> size(count, 1);
    std::vector<uint32_t> next(count, 1);
    for (size_t node = count - 1; node > 0; --node) size[parent[node]] += size[node];
    for (size_t node = 1; node < count; ++node) {
        FlowNode& block = flow.nodes[flow.order[node - 1]];
        block.enter = next[parent[node]];
        block.leave = next[parent[node]] += size[node];
        next[node] = block.enter + 1;
    }
}

void findLoops(Flow& flow) {
    std::vector<BlockId> work;
    for (auto header = flow.order.rbegin(); header != flow.order.rend(); ++header) {
        for (const BlockId predecessor : flow[*header].predecessors)
            if (flow.dominates(*header, predecessor)) work.push_back(predecessor);
        if (!work.empty()) flow.nodes[*header].loop = *header;
        while (!work.empty()) {
            BlockId id = work.back();
            work.pop_back();
            if (flow[id].loop == kNoBlock) {
                flow.nodes[id].loop = *header;
            } else {
                for (id = flow[id].loop; flow[id].outer != kNoBlock;) id = flow[id].outer;
                if (id == *header) continue;
                flow.nodes[id].outer = *header;
            }
            work.insert(work.end(), flow[id].predecessors.begin(), flow[id].predecessors.end());
        }
    }
    for (const BlockId id : flow.order) {
        FlowNode& node = flow.nodes[id];
        const BlockId around = node.loop == id ? node.outer : node.loop;
        node.depth = (around == kNoBlock ? 0 : flow[around].depth) + (node.loop == id ? 1 : 0);
    }
}

// A loop is left as often as it is entered, evenly by its exits. Other edges share what remains by their odds.
void findFrequencies(Flow& flow) {
    std::vector<float> exits(flow.nodes.size());
    std::vector<float> entries(flow.nodes.size());
    const auto loopLeft = [&](BlockId from, BlockId to) {
        BlockId left = kNoBlock;
        for (BlockId loop = flow[from].loop; loop != kNoBlock && !flow.inLoop(to, loop); loop = flow[loop].outer)
            left = loop;
        return left;
    };
    for (const BlockId id : flow.order)
        for (const BlockId next : flow[id].successors)
            if (const BlockId left = loopLeft(id, next); left != kNoBlock) ++exits[left];
    for (const BlockId id : flow.order) {
        FlowNode& node = flow.nodes[id];
        if (node.isRoot) node.frequency += 1;
        entries[id] = node.frequency;
        if (node.loop == id) node.frequency *= node.trips > 0 ? node.trips : kUsualTrips;
        node.frequency = std::clamp(node.frequency, 1 / kMaxFrequency, kMaxFrequency);
        const size_t count = node.successors.size();
        node.odds.resize(count, 1);
        node.leaving.resize(count);
        float remaining = node.frequency;
        float odds = 0;
        for (size_t i = 0; i < count; ++i) {
            const BlockId left = loopLeft(id, node.successors[i]);
            if (left == kNoBlock) {
                odds += node.odds[i];
                continue;
            }
            node.leaving[i] = std::min(entries[left] / exits[left], node.frequency / static_cast<float>(count));
            remaining -= node.leaving[i];
        }
        for (size_t i = 0; i < count; ++i) {
            if (node.leaving[i] == 0) node.leaving[i] = remaining * node.odds[i] / odds;
            FlowNode& next = flow.nodes[node.successors[i]];
            if (next.rank > node.rank) next.frequency += node.leaving[i];
        }
    }
}

std::vector<FlowNode> graphOf(const Routine& routine) {
    constexpr float kOddsOfEqual = 0.6F;
    constexpr float kOddsOfEqualHighBytes = 0.3F;
    constexpr float kOddsOfLastCount = 0.06F;
    std::vector<FlowNode> graph(routine.blocks.size());
    for (BlockId id = 0; id < graph.size(); ++id) {
        const Block& block = routine.blocks[id];
        graph[id] = {.successors = block.successors, .trips = block.trips, .isRoot = block.isRoot};
        if (block.ops.empty() || block.ops.back().code != Code::BranchCompare) continue;
        const uint16_t equal = block.outcomes[kEqual];
        graph[id].odds.assign(block.successors.size(), 1);
        if (equal != block.outcomes[kLess] && equal != block.outcomes[kGreater])
            graph[id].odds[equal] = block.successors.size() == 2 ? kOddsOfEqual : kOddsOfEqualHighBytes;
        const Value tested = block.ops.back().a;
        const auto counts = [&](const Op& op) {
            return op.code == Code::Add
                       ? op.result == tested && (op.b == 1 || op.b == 255)
                       : (op.code == Code::IncrementWord || op.code == Code::DecrementWord) && op.a == tested;
        };
        if (graph[id].odds[equal] == kOddsOfEqual && routine.isVariable(tested) &&
            std::ranges::any_of(block.ops, counts))
            graph[id].odds[equal] = kOddsOfLastCount;
    }
    return graph;
}

}  // namespace

Flow::Flow(std::vector<FlowNode> graph) : nodes(std::move(graph)) {
    findOrder(*this);
    findDominators(*this);
    findLoops(*this);
    findFrequencies(*this);
}

Flow::Flow(const Routine& routine) : Flow(graphOf(routine)) {}

bool Flow::inLoop(BlockId block, BlockId header) const {
    BlockId loop = nodes[block].loop;
    while (loop != kNoBlock && nodes[loop].depth > nodes[header].depth) loop = nodes[loop].outer;
    return loop == header;
}

}  // namespace poly8::mos6502
