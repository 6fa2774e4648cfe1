// The variables of compile-time code. Each is an object of its own, so no access can stray from one into another.
//
// An object is *opened* when an evaluation first touches it. That decides whether it may be touched at all, and gives
// it its initial bytes, so no evaluation sees what another has left, and none pays for variables that it does not use.
#pragma once

#include <cstring>
#include <deque>
#include <set>
#include <vector>

#include "backends/evaluator/addresses.hpp"
#include "backends/lower/lowering.hpp"

namespace poly8::evaluator {

struct Object {
    uint32_t number = 0;
    uint32_t size = 0;
    ir::SymbolId symbol = ir::SymbolId::None;
    const sema::Variable* declared = nullptr;  // null for one that lowering has made up

    // The last evaluations that opened it for each purpose.
    uint32_t readableIn = 0;
    uint32_t writableIn = 0;

    std::vector<uint8_t> bytes;    // in the machine's order, and with room to access a whole Value at any of them
    std::vector<Value> addresses;  // for each byte, the part of an address that it holds, or 0; empty if none ever has
};

// A place that is known before the code runs.
struct Location {
    Object* object = nullptr;
    int64_t offset = 0;
};

class Memory {
public:
    explicit Memory(lower::Lowering& lowered);

    // The code may use the literals that stand in its own text.
    void startEvaluation(const sema::Assignment& code);

    // From now on in this evaluation, the sub's own variables may be used.
    void enter(const sema::Sub& sub);

    Location locate(ir::SymbolId symbol);
    Location locate(Value address);  // stops at a number

    Value load(Location from, ir::Type type) {
        Object& object = *from.object;
        const uint32_t size = sizes[index(type)];
        if (object.readableIn != evaluation) openToRead(object);
        requireInside(from, size);
        if (!object.addresses.empty()) return loadAmongAddresses(from, type);
        return loadBytes(from, size);
    }

    void store(Location to, ir::Type type, Value value) {
        Object& object = *to.object;
        const uint32_t size = sizes[index(type)];
        if (object.writableIn != evaluation) openToWrite(object);
        requireInside(to, size);
        if (!object.addresses.empty() || (isAddress(value) && type != ir::Type::Float))
            return storeAmongAddresses(to, type, value);
        storeBytes(to, size, value);
    }

    // Whether the object still holds what it will when the program runs.
    bool isUnchangingData(const Object& object) const;

    const Addresses addresses;
    uint32_t evaluation = 0;  // the number of the current one
    int64_t stepsLeft = 0;    // kept here because opening a large object takes steps too

private:
    static constexpr uint32_t kValueBits = 64;

    // See kMixedBytes.
    struct Mixed {
        Value bytes = 0;
        std::array<Value, 4> parts{};  // the least significant first
    };

    // The host is little-endian.
    Value loadBytes(Location from, uint32_t size) const {
        Value all = 0;
        std::memcpy(&all, &from.object->bytes[from.offset], sizeof all);
        const uint32_t unused = kValueBits - 8 * size;
        return (isBigEndian ? __builtin_bswap64(all) : all << unused) >> unused;
    }

    void storeBytes(Location to, uint32_t size, Value value) const {
        const uint32_t unused = kValueBits - 8 * size;
        const Value mask = UINT64_MAX >> unused;
        Value all = 0;
        std::memcpy(&all, &to.object->bytes[to.offset], sizeof all);
        all = (all & ~mask) | (isBigEndian ? __builtin_bswap64(value << unused) : value & mask);
        std::memcpy(&to.object->bytes[to.offset], &all, sizeof all);
    }

    void requireInside(Location place, uint32_t size) const {
        if (place.offset < 0 || place.offset + size > place.object->size) refuseOutside(*place.object);
    }

    [[noreturn]] void refuseOutside(const Object& object) const;
    std::string describe(const Object& object) const;
    Object& objectFor(ir::SymbolId symbol);
    bool isOfRunningCode(const sema::Variable& variable) const;
    void openToRead(Object& object);
    void openToWrite(Object& object);
    void fill(Object& object);
    Value loadAmongAddresses(Location from, ir::Type type);
    void storeAmongAddresses(Location to, ir::Type type, Value value);

    lower::Lowering& lowering;
    bool isBigEndian;
    std::array<uint32_t, 5> sizes{};  // by ir::Type

    std::deque<Object> objects;                       // by number, less 1
    std::vector<Object*> bySymbol;                    // null until it is located
    std::vector<const sema::Variable*> declarations;  // by symbol
    size_t variablesSeen = 0;                         // of Lowering::variables
    Object* registers = nullptr;                      // cx16.r0 to r15, for the parameters that are passed in them
    size_t bytesInAll = 0;

    // Of the current evaluation. A sub is known by where it is declared, since its copies share variables.
    const sema::Assignment* root = nullptr;
    std::set<std::pair<FileId, uint32_t>> entered;
    std::deque<Mixed> mixed;
};

}  // namespace poly8::evaluator
