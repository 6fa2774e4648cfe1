// What the tests of single passes share: a module that is read from IR text, and ways to write that text briefly.
#pragma once

#include <algorithm>
#include <string>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/ir/text.hpp"
#include "backends/ir/verify.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/program/provenance.hpp"
#include "backends/opt/rewrite/renumber.hpp"
#include "backends/opt/simplify/simplify_function.hpp"
#include "tests/support/machines.hpp"

namespace poly8::test {

// A module for the C64, whose last function is the one under test.
struct Subject {
    explicit Subject(const std::string& source) : module(readIr(source, "c64")), policy(module, opt::Growth::Budgeted) {
        opt::recordProvenance(module, analysis::AddressFlow(module, analysis::CallGraph(module)));
    }

    // Both verify the IR afterwards, and say whether the pass changed anything.
    bool run(bool (*pass)(const opt::Context&, ir::Function&)) { return verified(pass(context, function)); }
    bool run(bool (*pass)(const opt::Context&, ir::Function&, const opt::CanonicalLoops&)) {
        return verified(pass(context, function, opt::CanonicalLoops(module, function)));
    }

    std::string text() const { return print(module, function); }

    // The text after the clean-up that the schedule would run, with the blocks in reverse postorder.
    std::string simplified(opt::Effort effort = opt::Effort::Quick) {
        opt::simplifyFunction(context, function, effort);
        opt::renumber(function);
        verify(module, "simplify");
        return text();
    }

    const ir::Symbol& symbol(std::string_view name) const {
        return *std::ranges::find(module.symbols, name, &ir::Symbol::name);
    }

    ir::Module module;
    opt::Policy policy;
    opt::Context context{module, policy};
    ir::Function& function = module.functions.back();

private:
    bool verified(bool changed) const {
        verify(module, "the pass");
        return changed;
    }
};

// A function f of a byte %x and a word %p, whose first block b0 goes on with `body`.
inline std::string straight(const std::string& declarations, const std::string& body) {
    return declarations + "\nfunction f(i8, i16) -> (i8) entry {\nb0:\n%x = param i8 0\n%p = param i16 1\n" + body +
           "\n}";
}

// The same function, which runs `body` with %i from 0 up to `limit`, such as "i8:50".
inline std::string counted(const std::string& declarations, const std::string& limit, const std::string& body) {
    const std::string type = limit.substr(0, limit.find(':'));
    return straight(declarations, "jump -> b1\nb1:\n%i = phi " + type + " b0 " + type + ":0, b1 %next\n" + body +
                                      "\n%next = add " + type + " %i, " + type + ":1\n%more = ne i8 %next, " + limit +
                                      "\nbranch %more -> b1, b2\nb2:\nreturn %x");
}

inline size_t occurrences(const std::string& text, const std::string& word) {
    size_t count = 0;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
    return count;
}

// Both words occur, and every `earlier` stands before every `later`.
inline bool comesBefore(const std::string& text, const std::string& earlier, const std::string& later) {
    return text.find(later) != std::string::npos && text.rfind(earlier) < text.find(later);
}

}  // namespace poly8::test
