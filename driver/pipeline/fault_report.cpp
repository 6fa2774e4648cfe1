// The VM can describe a fault by itself, from the tables of locations in its bytecode. A simulator gives only
// addresses. So those are turned into tables of the same kind, and the VM's wording serves for both.
#include "driver/pipeline/fault_report.hpp"

#include <fmt/core.h>

#include "stdlib/names.hpp"
#include "support/text.hpp"
#include "vm/run.hpp"

namespace poly8::driver {
namespace {

// Replaces the trace's addresses by indices of locations, and gives a program that has only the tables for those. An
// address in inlined code becomes several locations.
vm::Program locate(const Compilation& compilation, std::vector<uint32_t>& trace) {
    const Sources& sources = compilation.sources;
    std::vector<debug::Frame> frames =
        debug::framesAt(trace, *compilation.assembled, compilation.lowered.module, sources);

    vm::Program tables;
    const auto addName = [&](std::string name) {
        tables.names.push_back(std::move(name));
        return static_cast<uint32_t>(tables.names.size() - 1);
    };
    trace.clear();
    for (debug::Frame& frame : frames) {
        trace.push_back(tables.locations.size());
        tables.locations.push_back({.file = addName(sources.file(frame.source.file).name),
                                    .line = frame.source.line,
                                    .column = frame.column,
                                    .sub = addName(std::move(frame.sub))});
    }
    return tables;
}

// The subs that report a failed check, and those that the compiler made, such as the program's entry. Every sub of the
// source lies in a block, and so has a dot in its name.
bool isCompilersOwn(const std::string& sub) {
    return library::isInBlock(sub, library::kCheckBlock) || sub.find('.') == std::string::npos;
}

// Empty for a bytecode file, which comes without its sources.
std::string quoteLine(const Sources& sources, const std::string& file, uint32_t line) {
    for (size_t id = 0; id < sources.size(); ++id)
        if (sources.file(FileId(id)).name == file) return fmt::format("    {}\n", trim(sources.line(FileId(id), line)));
    return "";
}

}  // namespace

std::string describeFault(const Compilation& compilation, Outcome outcome) {
    vm::Program located;
    if (compilation.assembled) located = locate(compilation, outcome.trace);
    const vm::Program& tables = compilation.bytecode ? *compilation.bytecode : located;
    std::erase_if(outcome.trace, [&](uint32_t at) { return isCompilersOwn(tables.names[tables.locations[at].sub]); });

    std::string text = vm::describeFault(tables, outcome);
    if (outcome.trace.empty()) return text;

    // The source line goes between the message and the calls.
    const vm::Location& first = tables.locations[outcome.trace[0]];
    return text.insert(text.find('\n') + 1, quoteLine(compilation.sources, tables.names[first.file], first.line));
}

std::string checkMessage(uint32_t kind, uint32_t left, uint32_t right) {
    // The two numbers are integers, and cannot show floats.
    const auto fault = static_cast<vm::Fault>(kind);
    if (fault == vm::Fault::AssertEqFloat) return "assert_eq failed: the floats differ";
    return vm::trapMessage(fault, left, right);
}

}  // namespace poly8::driver
