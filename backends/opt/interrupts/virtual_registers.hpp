// cx16.r0 to r15 are globals, but both the library and programs use them as temporaries. This tells the one use from
// the other in an interrupt handler, so that its guard saves the temporaries and the rest is shared.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backends/opt/interrupts/threads.hpp"

namespace poly8::opt {

using RegisterBytes = uint32_t;  // a bit for each byte

RegisterBytes registersAt(const Module& module, int64_t address, uint32_t size);

// Null unless the access is to one address that is known now.
std::optional<int64_t> fixedAddressOf(const Module& module, const Function& function, const Instruction& access);

class RegisterUses {
public:
    RegisterUses(const Threads& threads, const CallGraph& graph);

    struct Split {
        RegisterBytes temporary = 0;  // the handler overwrites what other code keeps there
        RegisterBytes shared = 0;     // they carry values between the handler and other code
    };
    Split of(const Gate& gate, const Threads::Tree& tree) const;

private:
    struct Use {
        RegisterBytes read = 0;
        RegisterBytes written = 0;
        RegisterBytes passed = 0;  // written by the library, in a loop, or as an argument or a result
        RegisterBytes left = 0;    // written last thing before a return

        // These two include what it calls.
        RegisterBytes readFirst = 0;
        RegisterBytes writtenBelow = 0;
    };

    void settle(const CallGraph& graph, RegisterBytes Use::* part);
    void summarize(AssemblyId piece);
    void summarize(FunctionId function);
    RegisterBytes followBlock(FunctionId function, BlockId block, RegisterBytes written);

    const Threads& threads;
    const Routes& routes;
    const Module& module;
    std::vector<Use> uses;  // by node
    std::vector<Routes::Node> users;
};

}  // namespace poly8::opt
