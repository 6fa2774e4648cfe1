#include "backends/opt/interrupts/threads.hpp"

#include <algorithm>
#include <utility>

namespace poly8::opt {

Threads::Threads(const Routes& routes, const Handlers& handlers)
    : routes(routes),
      threads(routes.size()),
      variables(routes.module.symbols.size()),
      inMain(routes.size()),
      inCallback(routes.size()),
      inHandler(routes.size()),
      inTree(routes.size()),
      isGate(routes.size()),
      isDispatcher(routes.size()),
      visits(routes.size()) {
    const Module& module = routes.module;
    for (const Gate& gate : handlers.gates) isGate[Routes::nodeOf(gate.function)] = true;
    for (const auto& [piece, owner] : routes.addresses.pieces()) {
        if (!handlers.dispatchers.contains(piece)) continue;
        isDispatcher[routes.nodeOf(piece)] = true;
        if (owner != FunctionId::None && module[owner].kind != FunctionKind::Code)
            isDispatcher[Routes::nodeOf(owner)] = true;
    }
    for (const Gate& gate : handlers.gates) gateTrees.push_back(treeOf(gate));
    nameGateThreads(handlers);

    if (module.entry != FunctionId::None) spread(Routes::nodeOf(module.entry), Thread::Main);
    for (Node node = 0; node < routes.size(); ++node) inMain[node] = threads[node] == Thread::Main;
    for (const FunctionId id : handlers.callbacks)
        if (!module[id].removed) spread(Routes::nodeOf(id), Thread{count++});
    for (Node node = 0; node < routes.size(); ++node)
        inCallback[node] = threads[node] != Thread::None && threads[node] != Thread::Main;
    for (size_t at = 0; at < gateTrees.size(); ++at)
        for (const Node node : gateTrees[at].nodes) {
            inTree[node] = true;
            if (!handlers.gates[at].isLibraryEntry) inHandler[node] = true;
        }

    // What nothing is seen to reach is called by the start-up code, or by a host.
    const auto spreadIfUnreached = [&](Node node) {
        if (threads[node] == Thread::None && !inTree[node] && !isDispatcher[node]) spread(node, Thread::Main);
    };
    for (const FunctionId id : module.functionIds()) spreadIfUnreached(Routes::nodeOf(id));
    for (const auto& [piece, owner] : routes.addresses.pieces()) spreadIfUnreached(routes.nodeOf(piece));

    for (const Tree& tree : gateTrees)
        for (const Node node : tree.nodes) threads[node] = join(threads[node], tree.thread);
    for (Node node = 0; node < routes.size(); ++node)
        if (isDispatcher[node] && threads[node] == Thread::None) threads[node] = Thread::Dispatchers;
    findVariables();
}

// A handler's address is lost or held because it has been installed, and not because it is about to be called.
bool Threads::isInstalling(Node from, Node to) const {
    if (!isGate[to] && !isDispatcher[to]) return false;
    const auto piece = routes.pieceOf(from);
    return from == routes.unknownNode() ||
           (isGate[to] && piece && isDispatcher[from] && !routes.module[*piece].flow.isProgramsOwn);
}

Threads::Tree Threads::treeOf(const Gate& gate) {
    const uint32_t stamp = static_cast<uint32_t>(gateTrees.size()) + 1;
    Tree tree;
    if (routes.module[gate.function].removed) return tree;
    const auto reach = [&](Node node) {
        if (std::exchange(visits[node], stamp) != stamp) tree.nodes.push_back(node);
    };

    // Of the gate's own function, only the part behind the entry counts. What it jumps to is another gate.
    std::vector<Node> first{Routes::nodeOf(gate.function)};
    for (const BlockId block : gate.blocks(routes.module)) routes.addNodes(gate.function, block, first, false);
    std::ranges::for_each(first, reach);
    for (size_t at = 1; at < tree.nodes.size(); ++at) {
        const Node node = tree.nodes[at];
        if (const auto piece = routes.pieceOf(node))
            tree.unmasksInterrupts |= routes.module[*piece].flow.unmasksInterrupts;
        for (const Node next : routes.next(node))
            if (!isInstalling(node, next)) reach(next);
    }
    return tree;
}

// The gates behind one vector take turns, so they are one thread, unless one of them lets interrupts in.
void Threads::nameGateThreads(const Handlers& handlers) {
    std::set<int64_t> nestingVectors;
    for (size_t at = 0; at < gateTrees.size(); ++at)
        if (gateTrees[at].unmasksInterrupts)
            nestingVectors.insert(handlers.gates[at].vectors.begin(), handlers.gates[at].vectors.end());

    std::map<int64_t, Thread> byVector;
    for (size_t at = 0; at < gateTrees.size(); ++at) {
        const std::set<int64_t>& vectors = handlers.gates[at].vectors;
        gateTrees[at].thread = Thread{count++};
        if (vectors.size() == 1 && !nestingVectors.contains(*vectors.begin()))
            gateTrees[at].thread = byVector.try_emplace(*vectors.begin(), gateTrees[at].thread).first->second;
    }
}

// A node changes at most twice, so all the calls together take linear time.
void Threads::spread(Node root, Thread thread) {
    for (std::vector<Node> open{root}; !open.empty();) {
        const Node node = open.back();
        open.pop_back();
        const Thread joined = join(threads[node], thread);
        if (std::exchange(threads[node], joined) == joined) continue;
        for (const Node next : routes.next(node))
            if (!isInstalling(node, next)) open.push_back(next);
    }
}

void Threads::findVariables() {
    for (Node node = 0; node < routes.size(); ++node)
        if (threads[node] != Thread::None)
            forEachMention(routes, node,
                           [&](SymbolId id) { variables[index(id)] = join(variables[index(id)], threads[node]); });
}

}  // namespace poly8::opt
