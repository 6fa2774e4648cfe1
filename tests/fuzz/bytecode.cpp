// Any bytes as a .p8vm file. What the loader accepts is also run, and must stay inside the VM's memory.
#include <algorithm>

#include "support/hash.hpp"
#include "vm/format/file.hpp"
#include "vm/run.hpp"

using namespace poly8;

namespace {

// Without the right hash, hardly any input would get past the loader's first test.
void repairHash(std::string& bytes) {
    bytes.resize(bytes.size() - std::min<size_t>(bytes.size(), 4));
    const uint32_t hash = hashBytes(bytes);
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(hash >> shift);
}

// Random programs get no access to real files.
bool mayUseFiles(const vm::Instruction& instruction) {
    const auto service = static_cast<vm::Service>(instruction.fields[3]);
    return instruction.opcode == vm::Opcode::Service && vm::groupOf(service) == vm::ServiceGroup::Files;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    std::string bytes(data, data + size);
    std::string fault;
    vm::deserialize(bytes, fault);
    repairHash(bytes);
    const auto program = vm::deserialize(bytes, fault);
    if (!program || std::ranges::any_of(program->code, mayUseFiles)) return 0;
    StringConsole console;
    vm::describeFault(*program, vm::run(*program, {.stepLimit = 2000}, console));
    return 0;
}
