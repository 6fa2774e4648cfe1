// Is told the result of every pass. It prints that for `--emit PASS`, and verifies it under `--verify`.
#pragma once

#include "backends/mos6502/forms/verify.hpp"
#include "support/pass_printer.hpp"

namespace poly8::mos6502 {

// In the order in which they run. pass_reporter.cpp has a row for each.
enum class Pass : uint8_t {
    Split,
    Simplify,
    Rematerialize,
    Schedule,
    LeaveSsa,
    Coalesce,
    FuseInPlace,
    Select,
    LayOut,
    AssignHomes,
    Peephole,
    AllocateZeroPage,
    ShareSequences,
};

class PassReporter {
public:
    // `name` heads the text: it is that of the function, or of the shared sequence.
    PassReporter(const ir::Module& whole, PassPrinter output, std::string_view name)
        : module(whole), printer(output), subject(name) {}

    void after(Pass pass, const Routine& routine, RoutineStage stage) const;
    void after(Pass pass, const Routine& routine, const std::vector<SelectedBlock>& blocks) const;
    void after(Pass pass, const Routine& routine, const Lines& lines, LinesStage stage) const;

private:
    template <typename Print, typename Verify>
    void report(Pass pass, Print print, Verify verify) const;

    const ir::Module& module;
    PassPrinter printer;
    std::string_view subject;
};

}  // namespace poly8::mos6502
