// The names of the passes, and what happens after each.
#include "backends/mos6502/pass_reporter.hpp"

#include <fmt/core.h>

#include "backends/mos6502/forms/text.hpp"
#include "backends/mos6502/generate.hpp"

namespace poly8::mos6502 {
namespace {

// By Pass.
constexpr PassName kPassNames[] = {
    {"6502-split", "Splits operations into bytes joined by carries, and picks addressing and helpers"},
    {"6502-simplify", "Propagates copies, drops unused bytes, and branches on flags that are already set"},
    {"6502-rematerialize", "Computes a byte again where that is cheaper than keeping it"},
    {"6502-schedule", "Orders operations so that a byte is used while it is in A, and folds loads"},
    {"6502-leave-ssa", "Turns block parameters, and what calls pass in memory, into copies"},
    {"6502-coalesce", "Merges variables with each other, and with the memory that they come from or go to"},
    {"6502-in-place", "Finds operations that change a byte or a word where it lies"},
    {"6502-select", "Picks instructions and registers together"},
    {"6502-layout", "Orders the blocks, and writes branches and jump tables"},
    {"6502-homes", "Gives a frame cell to each variable that needs memory"},
    {"6502-peephole", "Shortens jumps, and removes instructions that change nothing"},
    {"6502-zero-page", "Gives out zero page, and reroutes the pointers that find no room there"},
    {"6502-share", "Makes subroutines of instruction sequences that repeat"},
};
static_assert(std::size(kPassNames) == static_cast<size_t>(Pass::ShareSequences) + 1);

}  // namespace

std::span<const PassName> passNames() { return kPassNames; }

template <typename Print, typename Verify>
void PassReporter::report(Pass pass, Print print, Verify verify) const {
    const std::string_view name = kPassNames[static_cast<size_t>(pass)].name;
    printer.after(name, [&] { return fmt::format("routine {}\n{}\n", subject, print()); });
    if (module.settings.verify) verify(fmt::format("{} of {}", name, subject));
}

void PassReporter::after(Pass pass, const Routine& routine, RoutineStage stage) const {
    report(
        pass, [&] { return print(module, routine); },
        [&](std::string_view what) { verify(module, routine, stage, what); });
}

void PassReporter::after(Pass pass, const Routine& routine, const std::vector<SelectedBlock>& blocks) const {
    report(
        pass, [&] { return print(module, routine, blocks); },
        [&](std::string_view what) { verify(module, routine, blocks, what); });
}

void PassReporter::after(Pass pass, const Routine& routine, const Lines& lines, LinesStage stage) const {
    report(
        pass, [&] { return print(module, routine, lines); },
        [&](std::string_view what) { verify(module, routine, lines, stage, what); });
}

}  // namespace poly8::mos6502
