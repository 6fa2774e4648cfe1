// Whether a sub's end can be reached depends on whether the subs that it calls ever return. So all of the user's subs
// go into one graph of program points, in which the point after a call needs both the point before it and the callee's
// return. One walk of that graph answers for the whole program, in linear time.
#include "backends/lower/refusals/endings.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "backends/assembler/language/ending.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::StatementKind;

// The library's other subs return.
bool endsTheProgram(const sema::Sub& sub) {
    constexpr std::array<std::string_view, 7> kNames = {"exit",         "exit2",           "exit3",          "die",
                                                        "reset_system", "poweroff_system", "cleanup_at_exit"};
    constexpr std::array<std::string_view, 3> kBlocks = {"sys", "cx16", "p8_sys_startup"};
    return std::ranges::count(kNames, sub.name) != 0 && std::ranges::count(kBlocks, sub.parent->name) != 0;
}

bool isAlways(const sema::Expression& condition, bool truth) {
    return condition.is(ExpressionKind::Integer) && (condition.integer != 0) == truth;
}

bool haveAlikeResults(const sema::Sub& one, const sema::Sub& other) {
    const auto shape = [](const sema::SubResult& result) {
        return std::pair(result.type->scalarSize, result.type->base()->is(sema::TypeKind::Float));
    };
    return std::ranges::equal(one.results, other.results, {}, shape, shape);
}

class Endings {
public:
    explicit Endings(Lowering& shared) : lowering(shared) {}

    void addAllIn(const sema::Scope& scope) {
        for (const sema::Symbol* member : scope.members)
            if (member->is(sema::SymbolKind::Sub)) addWithNested(member->as<sema::Sub>());
    }

    void addWithNested(const sema::Sub& added) {
        if (added.isLibrary || added.form == sema::Sub::Form::External) return;
        add(added);
        addAllIn(added);
    }

    void report() {
        std::vector<Point> reached = {kAlways};
        while (!reached.empty()) {
            const Point point = reached.back();
            reached.pop_back();
            for (const Point next : nodes[point].next)
                if (--nodes[next].missing == 0) reached.push_back(next);
        }

        for (Mistake& mistake : mistakes)
            if (nodes[mistake.point].missing <= 0) lowering.diagnostics.error(mistake.span, std::move(mistake.message));
    }

private:
    using Point = size_t;
    static constexpr Point kAlways = 0;
    static constexpr Point kNever = 1;

    struct Node {
        int64_t missing = 1;  // how many more of the points that lead here must be reached
        std::vector<Point> next;
    };

    struct Mistake {
        Point point = kNever;  // it is one only if this is reached
        Span span;
        std::string message;
    };

    struct Loop {
        Point next = kNever;
        Point exit = kNever;
    };

    Point newPoint() {
        nodes.emplace_back();
        return nodes.size() - 1;
    }

    void link(Point from, Point to) { nodes[from].next.push_back(to); }

    Point either(Point one, Point other) {
        const Point point = newPoint();
        link(one, point);
        link(other, point);
        return point;
    }

    Point both(Point one, Point other) {
        const Point point = either(one, other);
        nodes[point].missing = 2;
        return point;
    }

    // Reached if control can come back from a call of the sub or the label.
    Point returnOf(const sema::Symbol& callee) {
        if (!callee.is(sema::SymbolKind::Sub)) return kAlways;
        const auto& called = callee.as<sema::Sub>();
        if (called.isLibrary) return endsTheProgram(called) ? kNever : kAlways;
        if (called.form == sema::Sub::Form::External) return kAlways;

        const auto [entry, isNew] = returns.try_emplace(&callee);
        if (isNew) entry->second = newPoint();
        return entry->second;
    }

    void add(const sema::Sub& added) {
        sub = &added;
        const bool isAssembly = added.form == sema::Sub::Form::Assembly;
        const bool isTable = isAssembly && !added.body.empty() && isData(*added.body.front());
        const Point end = follow(added.body, isTable ? kNever : kAlways);
        link(end, returnOf(added));

        // A module may hold asmsubs for several CPUs, so only those count that the program needs.
        const SymbolId symbol = lowering.known(added);
        const bool isNeeded = symbol != SymbolId::None && lowering.routine(lowering.module[symbol].function).isReached;
        const std::string name = "'" + std::string(lowering.sources.text(added.span)) + "'";
        if (isAssembly && isNeeded && !added.isInline)
            mistakes.push_back({end, added.span,
                                "the asmsub " + name +
                                    " can run on past its end; finish it with a return or a jump, or with the comment "
                                    "'; !notreached!' if it never gets there"});
        if (!isAssembly && !added.results.empty())
            mistakes.push_back(
                {end, added.span, name + " has a result, but can reach its end without a 'return'; add one there"});
    }

    bool isData(const sema::Statement& statement) const {
        if (statement.kind == StatementKind::Include)
            return statement.as<sema::Include>().format != sema::Include::Format::Assembly;
        return statement.kind == StatementKind::Assembly && endingOf(statement.as<sema::Assembly>()).isOnlyData;
    }

    assembler::Ending endingOf(const sema::Assembly& assembly) const {
        // The virtual machine refuses assembly if it is needed at all.
        if (lowering.onVm()) return {.runsOnFromStart = false};
        return assembler::endingOf(lowering.sources.text(assembly.text), lowering.machine.cpu);
    }

    // Gives the point after the statements.
    Point follow(const sema::Statements& statements, Point point) {
        for (size_t at = 0; at < statements.size(); ++at) {
            if (statements[at]->kind != StatementKind::Declaration) {
                point = follow(*statements[at], point);
                continue;
            }

            // A label may be entered from anywhere, unless it marks the start or the end of data.
            size_t next = at;
            while (next < statements.size() && marksPlace(*statements[next])) ++next;
            const bool marksData =
                next < statements.size() ? isData(*statements[next]) : at > 0 && isData(*statements[at - 1]);
            if (!marksData) point = kAlways;
            at = next - 1;
        }
        return point;
    }

    static bool marksPlace(const sema::Statement& statement) {
        return statement.kind == StatementKind::Declaration || statement.kind == StatementKind::Align;
    }

    Point follow(const sema::Statement& statement, Point point) {
        switch (statement.kind) {
            case StatementKind::Evaluate: {
                const sema::Expression& call = *statement.as<sema::Evaluate>().expression;
                return call.is(ExpressionKind::Call) ? both(point, returnOf(*call.symbol)) : point;
            }
            case StatementKind::If: {
                const auto& choice = statement.as<sema::If>();
                const Point yes = follow(choice.body, isAlways(*choice.condition, false) ? kNever : point);
                return either(yes, follow(choice.otherwise, isAlways(*choice.condition, true) ? kNever : point));
            }
            case StatementKind::When: return followWhen(statement.as<sema::When>(), point);
            case StatementKind::On: return followOn(statement.as<sema::On>(), point);
            case StatementKind::Goto: jump(statement.as<sema::Goto>().target, point, statement.span); return kNever;
            case StatementKind::Return: link(point, returnOf(*sub)); return kNever;
            case StatementKind::Break: link(point, loops.back().exit); return kNever;
            case StatementKind::Continue: link(point, loops.back().next); return kNever;
            case StatementKind::Assembly: return followAssembly(statement.as<sema::Assembly>(), point);
            case StatementKind::Include:
                // A file may hold any code, but on the virtual machine it is data that follows the sub.
                if (lowering.onVm()) return point;
                link(point, returnOf(*sub));
                return kNever;
            default: return followLoop(statement, point);
        }
    }

    Point followWhen(const sema::When& when, Point point) {
        const bool isKnown = when.value->isConstant();
        bool isMatched = false;
        Point end = kNever;
        for (const sema::When::Choice& choice : when.choices) {
            const bool matches = isKnown && std::ranges::count(choice.values, when.value->integer) != 0;
            end = either(end, follow(choice.body, isKnown && !matches ? kNever : point));
            isMatched |= matches;
        }
        return either(end, follow(when.otherwise, isMatched ? kNever : point));
    }

    Point followOn(const sema::On& on, Point point) {
        Point end = follow(on.otherwise, point);
        for (const sema::Symbol* target : on.targets) {
            if (on.isCall)
                end = either(end, both(point, returnOf(*target)));
            else
                jump(target, point, on.span);
        }
        return end;
    }

    // The target is null for an address.
    void jump(const sema::Symbol* target, Point point, Span span) {
        if (target != nullptr && target->parent == sub && target->is(sema::SymbolKind::Label)) return;
        const Point returned = target != nullptr ? both(point, returnOf(*target)) : point;
        link(returned, returnOf(*sub));

        // Assembly may leave results in registers without declaring them.
        if (target == nullptr || !target->is(sema::SymbolKind::Sub) || sub->results.empty()) return;
        const auto& other = target->as<sema::Sub>();
        if (other.form == sema::Sub::Form::Plain && !haveAlikeResults(*sub, other))
            mistakes.push_back({returned, span,
                                "'" + std::string(other.name) + "' does not give the results of '" +
                                    std::string(lowering.sources.text(sub->span)) +
                                    "'; call it instead of jumping to it, and then 'return' them"});
    }

    Point followAssembly(const sema::Assembly& assembly, Point point) {
        // Its labels may be entered from anywhere, so its returns count even if its start is never reached.
        const assembler::Summary summary = lowering.onVm() ? assembler::Summary{} : lowering.summarize(assembly.text);
        if (summary.returns || summary.unknownEffects) link(summary.hasData ? point : kAlways, returnOf(*sub));

        const assembler::Ending ending = endingOf(assembly);
        if (ending.runsOnFromLabel) return kAlways;
        return ending.runsOnFromStart ? point : kNever;
    }

    // Any other statement leads straight on.
    Point followLoop(const sema::Statement& statement, Point point) {
        switch (statement.kind) {
            case StatementKind::While: {
                const auto& loop = statement.as<sema::While>();
                const bool isEndless = isAlways(*loop.condition, true);
                return followBody(loop.body, point, !isEndless, !isEndless);
            }
            case StatementKind::DoUntil: {
                const auto& loop = statement.as<sema::DoUntil>();
                return followBody(loop.body, point, false, !isAlways(*loop.condition, false));
            }
            case StatementKind::Repeat: {
                const sema::Expression* count = statement.as<sema::Repeat>().count;
                const bool maySkip = count != nullptr && !isAlways(*count, true);
                return followBody(statement.as<sema::Repeat>().body, point, maySkip, count != nullptr);
            }
            case StatementKind::Unroll: {
                const auto& loop = statement.as<sema::Unroll>();
                return loop.count == 0 ? point : follow(loop.body, point);
            }
            case StatementKind::ForRange: {
                const auto& loop = statement.as<sema::ForRange>();
                const bool isConstant = loop.first->isConstant() && loop.last->isConstant() && loop.step->isConstant();
                return followBody(loop.body, point, !isConstant, true);
            }
            case StatementKind::ForEach: {
                const auto& loop = statement.as<sema::ForEach>();
                const sema::Type& array = *loop.array->type;
                return followBody(loop.body, point, array.isString || array.is(sema::TypeKind::Slice), true);
            }
            default: return point;
        }
    }

    Point followBody(const sema::Statements& body, Point point, bool maySkip, bool mayFinish) {
        const Loop loop{newPoint(), newPoint()};
        loops.push_back(loop);
        link(follow(body, either(point, loop.next)), loop.next);
        loops.pop_back();

        if (maySkip) link(point, loop.exit);
        if (mayFinish) link(loop.next, loop.exit);
        return loop.exit;
    }

    Lowering& lowering;
    std::vector<Node> nodes = {{.missing = 0}, {}};  // kAlways and kNever
    std::unordered_map<const sema::Symbol*, Point> returns;
    std::vector<Mistake> mistakes;
    const sema::Sub* sub = nullptr;  // whose statements are being followed
    std::vector<Loop> loops;
};

}  // namespace

void checkEndings(Lowering& lowering) {
    Endings endings(lowering);
    for (const sema::Block* block : lowering.program.blocks) endings.addAllIn(*block);
    for (const sema::Sub* specialization : lowering.program.specializations) endings.addWithNested(*specialization);
    endings.report();
}

}  // namespace poly8::lower
